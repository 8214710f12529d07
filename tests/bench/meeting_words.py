#!/usr/bin/env python3
"""Whisper's word errors in simulated meetings: each talker's file beside the microphone, cut by the true turns.

The words that count are those that it hears in the voice before any room. Our files are cut by the turns that
unmix found.
"""

import json
import tempfile
from pathlib import Path

import harness
import numpy as np
import soundfile
from harness import RATE
from recogniser import Recogniser
from rooms import record
from scipy.optimize import linear_sum_assignment
from words import errors, words_of

# Talkers, microphones, reverberation time.
SCENES = [(3, 2, 0.3), (3, 2, 0.5), (3, 4, 0.5)]
TURN_SECONDS, STEP_SECONDS, ROUNDS = 6.5, 5, 3


def cut(signal: np.ndarray, turns: list) -> np.ndarray:
    return np.concatenate([signal[max(0, int((start - 0.1) * RATE)) : int((end + 0.2) * RATE)] for start, end in turns])


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--model", default="openai/whisper-base")
    arguments = parser.parse_args()
    table = harness.Table("Talkers", "Microphones", "Echo, s", "Words", "Errors: microphone", "unmix")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        recognise = Recogniser(arguments.model, folder)
        for seed, (count, microphones, reverberation) in enumerate(SCENES):
            starts = 0.5 + STEP_SECONDS * np.arange(ROUNDS * count).reshape(ROUNDS, count).T
            turns = [[(start, start + TURN_SECONDS) for start in own] for own in starts]
            voices = np.roll(harness.speech(count, ROUNDS * TURN_SECONDS, arguments.audio), seed, axis=0)
            dry = np.zeros((count, int((starts.max() + TURN_SECONDS + 1) * RATE)))
            for track, voice, own in zip(dry, voices, starts, strict=True):
                for start, piece in zip(own, np.split(voice, ROUNDS), strict=True):
                    track[int(start * RATE) :][: len(piece)] = piece
            heard = record(dry, microphones, reverberation, seed, noise_db=-25)
            soundfile.write(folder / "mix.wav", heard.T, RATE, "FLOAT")
            command = [arguments.build / "unmix", "separate", folder / "mix.wav", "-o", folder / str(seed), "--json"]
            sources = json.loads(harness.run(command))["sources"]

            spoken = [words_of(recognise(cut(track, own))) for track, own in zip(dry, turns, strict=True)]
            before = [words_of(recognise(cut(heard[0], own))) for own in turns]
            after = [words_of(recognise(cut(soundfile.read(one["file"])[0], one["active"]))) for one in sources]
            # A talker without a file loses every word, and nobody counts as worse than that.
            found = np.array(
                [[min(errors(said, words), len(said)) for words in after + [[]] * count] for said in spoken]
            )
            missed = sum(min(errors(said, words), len(said)) for said, words in zip(spoken, before, strict=True))
            table.row(
                count,
                microphones,
                reverberation,
                sum(map(len, spoken)),
                missed,
                int(found[linear_sum_assignment(found)].sum()),
            )


if __name__ == "__main__":
    main()
