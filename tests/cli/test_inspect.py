import json

import numpy as np
import pytest
from rig import unmix
from takes import RATE, on_disk, write


def test_channels_components_mixing_and_count(party):
    samples = np.column_stack([party, 0 * party[:, 0], party[:, 1] / 4])
    write("in.wav", samples)
    before = on_disk()
    found = json.loads(unmix("inspect", "in.wav", "--json").stdout)
    assert [channel["state"] for channel in found["channels"]] == ["useful", "useful", "silent", "copy"]
    assert found["channels"][3]["made_of"] == [2]
    assert (found["mixing"], found["source_count"]) == ("instantaneous", 2)
    variances = np.linalg.eigvalsh(np.cov(samples.T))[::-1]
    assert found["principal_components"] == pytest.approx(variances / variances.sum(), abs=1e-5)
    assert "instantaneous mixture of 2 sources" in unmix("inspect", "in.wav").stdout
    assert on_disk() == before


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (np.sin(np.arange(RATE)), "mono"),
        (np.eye(3), "too short"),
        (np.zeros((0, 2)), "too short"),
        (np.zeros((RATE, 2)), "silent"),
        (np.full((RATE, 2), np.nan), "not finite"),
        (np.eye(100), "100 channels"),
    ],
)
def test_what_cannot_be_separated_is_still_described(samples, cause):
    text = unmix("inspect", write("in.wav", samples)).stdout
    assert f"{len(samples)} frames" in text
    assert cause in text
    assert cause in json.loads(unmix("inspect", "in.wav", "--json").stdout)["obstacle"]
