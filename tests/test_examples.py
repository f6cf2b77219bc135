import doctest
from importlib import import_module

import pytest


@pytest.mark.parametrize("name", ["vbgm.spotting.spot", "vbgm.composer.compose"])
def test_the_example_in_a_stages_docstring_runs(name):
    failed, attempted = doctest.testmod(import_module(name))
    assert attempted
    assert not failed
