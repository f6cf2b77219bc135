import json
import shutil

import numpy as np
import pytest

from vbgm import InputError
from vbgm.models.arranger.network import Arranger
from vbgm.models.model import load_model


@pytest.mark.parametrize("content", [b"", b"[]", b'{"name": "caf\xe9"}'])
def test_a_model_with_a_damaged_description_says_so(content, small_model, tmp_path):
    folder = shutil.copytree(small_model, tmp_path / "model")
    (folder / "model.json").write_bytes(content)
    with pytest.raises(InputError, match="is damaged"):
        load_model(str(folder))


def test_an_arranger_from_a_newer_version_is_not_called_damaged(tmp_path):
    path = tmp_path / "arranger.npz"
    np.savez(path, description=json.dumps({"facts": {}, "answers": {}}).encode())
    with pytest.raises(InputError) as refusal:
        Arranger.load(path)
    assert str(refusal.value) == f"{path} is from a newer vbgm; upgrade to use it"
