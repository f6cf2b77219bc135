"""Writing a file whole."""

import sys
from contextlib import suppress

import pytest

from vbgm.support.files import whole_file


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "weights"
    path.write_bytes(b"old")
    with suppress(KeyboardInterrupt), whole_file(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == {path: b"old"}


def test_two_writers_of_one_path_never_mix(tmp_path):
    path = tmp_path / "frame"
    with whole_file(path) as slow:
        slow.write(b"slow")
        with whole_file(path) as quick:
            quick.write(b"quick and longer")
        assert path.read_bytes() == b"quick and longer"
    assert path.read_bytes() == b"slow"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_a_private_file_is_private_from_its_first_byte(tmp_path):
    with whole_file(tmp_path / "key", private=True):
        assert [each.stat().st_mode & 0o777 for each in tmp_path.iterdir()] == [0o600]
