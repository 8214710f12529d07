import re
import shutil
import subprocess
from pathlib import Path

import mir_eval
import numpy as np
import pytest
from rig import ROOT, UNMIX, VOICES, Terminal, read, unmix, write


def gains(output):
    return [float(figure) for figure in re.findall(r"over the microphone: (\S+) dB", output)]


def test_a_copy_of_the_program_runs_the_demo_anywhere_with_no_sound_card():
    done = subprocess.run([shutil.copy(UNMIX, "."), "demo"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0
    assert done.stderr.startswith("Cannot play")
    assert gains(done.stdout)[0] > 30
    assert Path("unmix_demo/separated/report.html").exists()
    assert "unmix_demo_2" in unmix("demo", "--seconds", 2, "--no-play").stdout
    assert "not empty" in unmix("demo", "-o", "unmix_demo", status=1).stderr


def test_in_a_room_fastica_fails_and_the_default_succeeds():
    fastica, default = gains(unmix("demo", "--room", "--no-play").stdout)
    assert fastica < 3
    assert default > 10


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_own_sounds_are_mixed_and_the_printed_gain_is_true():
    guitar = read(ROOT / "samples/guitar.flac")
    done = unmix("demo", VOICES[1], write("loud stereo.wav", 50 * np.c_[guitar, guitar], 16000), "--seconds", 4)
    truth = read("unmix_demo/truth.wav").T
    outputs = np.array([read(f"unmix_demo/separated/source_{number}.wav") for number in (1, 2)])
    microphone = read("unmix_demo/party.wav").T[[0, 0]]
    after, before = (mir_eval.separation.bss_eval_sources(truth, sound)[0] for sound in (outputs, microphone))
    assert gains(done.stdout) == [pytest.approx(np.mean(after - before), abs=0.06)]
    assert "loud stereo.wav" in done.stdout


def test_on_a_terminal_keys_switch_between_the_party_and_its_voices(server):
    with Terminal("demo") as terminal:
        terminal.expect("> 0 [")
        terminal.press("3")
        terminal.expect("> 3 [")
        terminal.press("q")
        assert terminal.process.wait(20) == 0


def test_in_the_meeting_three_voices_take_turns_on_two_microphones():
    done = unmix("demo", "--meeting")
    assert done.stderr.startswith("Cannot play")
    assert read("unmix_demo/meeting.wav").shape[1] == 2
    truth = read("unmix_demo/truth.wav").T
    assert 35 < truth.shape[1] / 22050 < 50

    # The printed lanes are those of the sound, and of the RTTM.
    lanes = {name: np.array(list(lane)) == "#" for lane, name in re.findall(r"^  ([#.]{60})  (.+)$", done.stdout, re.M)}
    true = np.array([lanes.pop(path.name) for path in VOICES])
    power = np.array([[np.mean(part**2) for part in np.array_split(voice, 60)] for voice in truth])
    assert power[~true].sum() < 0.05 * power.sum()
    assert np.mean(power[true] > 0.01 * power.mean()) > 0.95
    assert 0.05 < np.mean(true.sum(axis=0) > 1) < 0.25
    for alone in true & (true.sum(axis=0) == 1):
        assert len(re.findall("1{4,}", "".join(map(str, alone.astype(int))))) >= 2
    assert sorted(lanes) == sorted(path.name for path in Path("unmix_demo/separated").glob("source_*.wav"))
    turns = [line.split() for line in Path("unmix_demo/separated/activity.rttm").read_text().splitlines()]
    for name, lane in lanes.items():
        seconds = sum(float(turn[4]) for turn in turns if turn[7] == Path(name).stem)
        assert lane.mean() == pytest.approx(seconds * 22050 / truth.shape[1], abs=0.1)
    assert Path("unmix_demo/separated/report.html").exists()

    assert len(lanes) == 3
    assert "Verdict: separated" in done.stdout
    assert all(max(np.mean(lane == found) for found in lanes.values()) > 0.88 for lane in true)


def test_a_meeting_refuses_a_voice_that_says_too_little():
    short = write("short.wav", read(VOICES[0])[: 8 * 22050], 22050)
    assert "short.wav says too little" in unmix("demo", "--meeting", VOICES[1], short, status=1).stderr
    assert "excludes" in unmix("demo", "--meeting", "--room", status=2).stderr
