import json
import os
import pty
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from rig import UNMIX, read, unmix
from scipy.signal import resample_poly
from takes import RATE, error_db, names_in, on_disk, refused, separate, sources_of, write


def test_one_command_gives_each_voice_as_the_first_microphone_heard_it(party, truth):
    done = unmix("separate", write("takes/party.wav", party))
    assert names_in("party_separated") == ["source_1.wav", "source_2.wav"]
    assert "party_separated/source_2.wav" in done.stdout
    assert "Verdict: separated" in done.stdout
    assert not done.stderr
    for k in (0, 1):
        assert error_db(read(f"party_separated/source_{k + 1}.wav"), truth[:, k]) < -25


def test_json_is_one_object(party):
    result = separate(write("in.wav", party))
    assert (result["mixing"], result["verdict"]) == ("instantaneous", "separated")
    assert separate("in.wav", "--method", "fastica", "-o", "named")["method"] == "fastica"
    assert (result["rate"], result["frames"]) == (RATE, len(party))
    for source in result["sources"]:
        assert source["level_db"] == pytest.approx(10 * np.log10(np.mean(read(source["file"]) ** 2)), abs=0.1)
        assert source["active"]


def test_a_pipe_several_files_and_any_thread_count_give_the_same_bytes(party):
    unmix("separate", write("in.wav", party), "-o", "file", "--quiet")
    unmix("separate", "-", "-o", "pipe", input=Path("in.wav").read_bytes(), text=False)
    unmix("separate", write("a.wav", party[:, 0]), write("b.wav", party[:, 1]), "-o", "pair")
    assert not unmix("separate", "in.wav", "-o", "one", "--threads", 1, "--quiet").stdout
    assert on_disk("file") == on_disk("pipe") == on_disk("pair") == on_disk("one")


def test_files_of_unequal_rates_give_outputs_at_the_highest(party, truth):
    fast = resample_poly(party[:, 0], 320, 147)[:-1]
    result = separate(write("fast.wav", fast, 48000), write("slow.wav", party[:-1, 1]))
    assert "resampled" in result["notes"][0]
    assert soundfile.info(result["sources"][0]["file"]).samplerate == 48000
    assert error_db(sources_of(result), resample_poly(truth, 320, 147)[:-1]) < -25


def test_flac_comes_through_a_pipe(party, truth):
    soundfile.write("in.flac", party / 2, RATE)
    assert error_db(sources_of(separate("-", input=Path("in.flac").read_bytes(), text=False)), truth / 2) < -25


@pytest.mark.parametrize(("name", "subtype"), [("pcm16", "PCM_16"), ("pcm24", "PCM_24"), ("flac", "PCM_24")])
def test_integers_share_one_reported_gain(party, name, subtype):
    floats = sources_of(separate(write("in.wav", party * 20), "-o", "float"))
    result = separate("in.wav", "--format", name)
    assert soundfile.info(result["sources"][0]["file"]).subtype == subtype
    assert "lowered" in result["notes"][-1]
    assert error_db(sources_of(result), floats * 10 ** (result["gain_db"] / 20)) < -55


def test_reference_and_residual(party, truth):
    write("in.wav", party)
    second = (truth * [0.4, 1.8])[:, ::-1]
    assert error_db(sources_of(separate("in.wav", "--reference", 2, "-o", "two")), second) < -25
    assert error_db(sources_of(separate("in.wav", "--reference", "all", "-o", "all"))[:, 1::2], second) < -25
    one = separate("in.wav", "-n", 1, "--residual", "-o", "one")
    assert one["other_files"] == ["one/residual.wav"]
    assert error_db(sources_of(one)[:, 0] + read("one/residual.wav"), party[:, 0]) < -50


def test_channels_and_a_stretch_of_time_can_be_picked(party, truth, voices):
    write("in.wav", np.column_stack([voices[: len(party), 2], party]))
    result = separate("in.wav", "--channels", "2-3", "--start", "0:01", "--duration", 3.5)
    assert error_db(sources_of(result), truth[RATE : RATE * 9 // 2]) < -25
    assert "5.00 s" in refused("separate", "in.wav", "--start", 6, "-o", "late")


def test_labels_say_who_spoke_when(voices):
    turns = voices[: 12 * RATE, :2] * [1, 0.6]
    turns[7 * RATE :, 0] = turns[: 5 * RATE, 1] = 0
    unmix("separate", write("my take.wav", turns @ [[1, 0.4], [1, 1.8]]), "--rttm", "--labels", "-o", "out")
    labels = [line.split("\t") for line in Path("out/labels.txt").read_text().splitlines()]
    assert max(float(end) for _, end, name in labels if name == "source_1") == pytest.approx(7, abs=0.6)
    assert min(float(start) for start, _, name in labels if name == "source_2") == pytest.approx(5, abs=0.6)
    for (start, end, name), line in zip(labels, Path("out/activity.rttm").read_text().splitlines(), strict=True):
        fields = line.split(" ")
        assert (len(fields), fields[:4], fields[7]) == (10, ["SPEAKER", "my_take", "1", start], name)
        assert float(fields[4]) == pytest.approx(float(end) - float(start), abs=0.002)


def test_rttm_counts_from_the_start_of_the_input_and_labels_from_that_of_the_outputs(party):
    unmix("separate", write("in.wav", party), "--start", 2, "--rttm", "--labels", "-o", "out")
    labels = [float(line.split()[0]) for line in Path("out/labels.txt").read_text().splitlines()]
    turns = [float(line.split()[3]) for line in Path("out/activity.rttm").read_text().splitlines()]
    assert labels[0] < 1
    assert turns == pytest.approx([start + 2 for start in labels], abs=0.002)


def test_a_number_with_leading_zeros_is_decimal(party):
    def matrix(*options):
        return unmix("mix", write("in.wav", party), *options, "-o", "mix.wav", "--force").stdout

    assert "on 10 microphones" in matrix("--microphones", "010")
    assert matrix("--seed", "019") == matrix("--seed", 19) != matrix()
    assert "0x2" in refused("separate", "in.wav", "-n", "0x2", status=2)


def test_a_saved_model_reproduces_the_output(party):
    unmix("separate", write("in.wav", party), "--save-model", "my model", "--residual", "-o", "first")
    unmix("apply", "my model", "in.wav", "-o", "again")
    assert on_disk("first") == on_disk("again")
    assert "2 channels" in refused("apply", "my model", write("mono.wav", party[:, 0]))
    assert "not an unmix model" in refused("apply", "in.wav", "in.wav")
    party[9, 1] = np.nan
    assert "finite" in refused("apply", "my model", write("nan.wav", party))


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "split in.wav",
        "separate",
        "separate in.wav -n 0",
        "separate in.wav -n two",
        "separate in.wav --method magic",
        "separate in.wav --reference 0",
        "separate in.wav --channels 1,,2",
        "separate in.wav --start=-1",
        "separate in.wav --duration nan",
        "separate in.wav --bases 4",
        "separate in.wav --each --save-model model",
    ],
)
def test_wrong_usage_exits_with_2(party, arguments):
    write("in.wav", party)
    assert "--help" in refused(*arguments.split(), status=2)


def test_a_missing_command_is_named():
    assert "in.wav is not a command" in refused("in.wav", status=2)


def test_a_refusal_names_the_file_and_the_cause(party):
    assert re.search(r"mono\.wav.* mono", refused("separate", write("mono.wav", party[:, 0])))
    assert re.search(r"wide\.wav.* 65 channels", refused("separate", write("wide.wav", np.zeros((9, 65)))))
    assert re.search(r"no channel 3", refused("separate", write("in.wav", party), "--channels", "1,3"))
    assert re.search(r"absent\.wav", refused("separate", "in.wav", "absent.wav"))


def test_an_endless_stream_that_is_not_audio_is_refused():
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        done = subprocess.run([UNMIX, "separate", "-"], stdin=endless.stdout, capture_output=True, timeout=60)
        endless.kill()
    assert (done.returncode, b"not audio" in done.stderr) == (1, True)


def test_names_stay_text(party):
    name = '<script>"{0}" 100% é\x1b[2J.wav'
    assert separate(write(name, party))["inputs"][0]["file"] == name
    assert name.replace("\x1b", "?") in unmix("inspect", name).stdout
    Path(name).rename(os.fsdecode(b"latin \xe9.wav"))
    assert separate(os.fsdecode(b"latin \xe9.wav"))["inputs"][0]["file"] == "latin \ufffd.wav"


def test_a_terminal_shows_progress(party):
    write("in.wav", party)
    ours, theirs = pty.openpty()
    command = [UNMIX, "separate", "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=theirs) as program:
        os.close(theirs)
        program.stdin.write(Path("in.wav").read_bytes())
        with pytest.raises(subprocess.TimeoutExpired):  # Only a slow job gets a bar.
            program.wait(0.3)
        assert json.loads(program.communicate()[0])["sources"]
    shown = os.read(ours, 1 << 16)
    os.close(ours)
    assert re.search(rb"\[[#.]+\] +\d+%", shown)
    assert b"%\x1b[K\r\x1b[K" in shown or b"left\x1b[K\r\x1b[K" in shown  # It is erased.
