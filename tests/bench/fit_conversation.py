"""Fits the count and the verdict of conversations to scenes from make_conversations.py, and prints the header.

    make_conversations.py SCENES --seed 1 --count 220 --voices FOLDER
    make_conversations.py SCENES --seed 4 --count 120 --confusable --voices FOLDER
    scripts/build unmix_cli bench_conversation && fit_conversation.py SCENES >weights.hpp

That file replaces src/conversation/fitted_weights.hpp. The verdict is fitted to the built command, so build and run
it twice.
"""

import json
import subprocess
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import harness
import numpy as np
import soundfile
from make_conversations import CONFUSABLE, INTRUSIONS
from scipy.optimize import least_squares, linear_sum_assignment
from sklearn.linear_model import LogisticRegression

BLOCK_SECONDS = 0.384  # At 16 and 48 kHz.

HEADER = """// Printed by tests/bench/fit_conversation.py. Run that again after any change to what it weighs.
#pragma once

#include "conversation/traits.hpp"

namespace unmix::conversation_weights {{

/// Clusters that are more alike than this are one place. Within `doubt` of it, the choice may well be wrong.
inline constexpr double one_place = {one_place:.3f};
inline constexpr double doubt = {doubt:.3f};

/// The log odds that a cluster is a talker are the sum of its traits, times these.
inline constexpr Traits talker{{
{talker}}};

/// The log odds that the halves of a place are two people are this, plus the others times what they name.
inline constexpr double two_people = {two[0]:.3g};
inline constexpr double two_people_by_voice = {two[1]:.3g};
inline constexpr double two_people_by_gap = {two[2]:.3g};
inline constexpr double two_people_by_likeness = {two[3]:.3g};

/// The shares of the overlapping talkers' energy, of the noise's and of the talker's own that are left as error.
inline constexpr double overlap_left_in_stereo = {left[0]:.3g};
inline constexpr double overlap_left_in_array = {left[1]:.3g};
inline constexpr double noise_left = {left[2]:.3g};
inline constexpr double own_lost = {left[3]:.3g};
/// One talker in twenty gains this much less than those shares promise.
inline constexpr double shortfall_db = {shortfall:.1f};

}}  // namespace unmix::conversation_weights"""


def printed_by(*command):
    return json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout)


def talker_of(cluster, truth):
    """Who is heard alone in most of a cluster's blocks, or None."""
    times = (np.array(cluster["blocks"]) + 0.5) * BLOCK_SECONDS
    active = np.array([np.any([(times > start) & (times < end) for start, end in own], 0) for own in truth["turns"]])
    alone = (active & (active.sum(0) == 1)).mean(1)
    return alone.argmax() if alone.max() > 0.5 else None


def has_one_place(talker, truth):
    return talker is not None and not (talker == 0 and truth["twist"] in ("move", "back"))


def fit_one_place(scenes, tool):
    alike, same = [], []
    for folder, truth in scenes.items():
        if truth["twist"] in INTRUSIONS:
            continue
        clusters = printed_by(tool, "pairs", folder / "mix.wav")
        talkers = [talker_of(cluster, truth) for cluster in clusters]
        for a, b in combinations([k for k, talker in enumerate(talkers) if has_one_place(talker, truth)], 2):
            alike.append([clusters[a]["likeness"][b]])
            same.append(talkers[a] == talkers[b])
    fit = LogisticRegression(C=100).fit(alike, same)
    print(f"One place: wrong on {1 - fit.score(alike, same):.1%} of {len(same)} pairs", file=sys.stderr)
    # To give two people one file is the worse mistake, so joining takes odds of 3 to 1.
    return (np.log(3) - fit.intercept_[0]) / fit.coef_[0, 0], np.log(3) / fit.coef_[0, 0]


def fit_talker(scenes, tool, one_place):
    rows, labels = [], []
    for folder, truth in scenes.items():
        clusters = printed_by(tool, "traits", folder / "mix.wav", one_place)
        talkers = [talker_of(cluster, truth) for cluster in clusters]
        for index, talker in enumerate(talkers):
            joins_talkers = talker is None and len(clusters[index]["blocks"]) > 40 and truth["twist"] != "music"
            # A talker's second cluster is that talker with an intruding sound, if the scene has one.
            is_first = talker is not None and talker not in talkers[:index]
            rows.append(clusters[index]["traits"])
            labels.append(is_first or joins_talkers or (talker is not None and truth["twist"] not in INTRUSIONS))
    names = list(rows[0])
    traits = np.array([[row[name] for name in names] for row in rows])
    scales = traits.std(axis=0)
    fit = LogisticRegression(C=3, max_iter=1000).fit(traits / scales, labels)
    print(f"Talkers: wrong on {1 - fit.score(traits / scales, labels):.1%} of {len(rows)} clusters", file=sys.stderr)
    return {"bias": fit.intercept_[0]} | dict(zip(names, fit.coef_[0] / scales, strict=True))


def fit_two_people(scenes, tool, one_place):
    rows, labels = [], []
    for folder, truth in scenes.items():
        for row in printed_by(tool, "halves", folder / "mix.wav", one_place):
            first, second = (talker_of(half, truth) for half in row["halves"])
            rows.append([row["same_voice"], row["gap"], row["likeness"]])
            labels.append(None not in (first, second) and first != second)
    scales = np.std(rows, axis=0)
    fit = LogisticRegression(C=3).fit(rows / scales, labels)
    print(f"Two people: wrong on {1 - fit.score(rows / scales, labels):.1%} of {len(rows)} places", file=sys.stderr)
    return [fit.intercept_[0], *fit.coef_[0] / scales]


def true_gains(folder, command):
    """Each output's gain in scale-invariant SDR."""
    with tempfile.TemporaryDirectory() as scratch:
        result = printed_by(command, "separate", folder / "mix.wav", "-o", scratch, "--json")
        signals = [soundfile.read(source["file"])[0] for source in result["sources"]]
    signals = np.array([*signals, soundfile.read(folder / "mix.wav")[0][:, 0]])
    truth = np.array([soundfile.read(path)[0] for path in folder.glob("ref_*.wav")])
    explained = (signals @ truth.T) ** 2 / np.outer((signals**2).sum(1) + 1e-20, (truth**2).sum(1))
    sdr = 10 * np.log10(explained / (1 - explained) + 1e-9)
    outputs, talkers = linear_sum_assignment(sdr[:-1], maximize=True)
    return sdr[outputs, talkers] - sdr[-1, talkers]


def fit_gain(scenes, tool, command):
    errors, others, gains = [], [], []
    for folder, truth in scenes.items():
        if truth["twist"] in INTRUSIONS:
            continue
        talkers, stereo = printed_by(tool, "interference", folder / "mix.wav"), truth["microphones"] == 2
        if len(talkers) == truth["sources"]:
            errors += [[t["overlap"] * stereo, t["overlap"] * (not stereo), t["noise"], t["own"]] for t in talkers]
            others += [talker["everything_else"] for talker in talkers]
            gains += list(true_gains(folder, command))

    def shortfalls(logs):
        return 10 * np.log10(others / (np.array(errors) @ np.exp(logs))) - gains

    fit = least_squares(shortfalls, np.log([0.1, 0.03, 0.5, 0.002]), loss="soft_l1")
    print(f"Gain: off by {np.median(abs(fit.fun)):.1f} dB in the median of {len(gains)} talkers", file=sys.stderr)
    return np.exp(fit.x), np.quantile(fit.fun, 0.95)


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("scenes", type=Path, nargs="+")
    arguments = parser.parse_args()
    paths = sorted(path for root in arguments.scenes for path in root.glob("*/truth.json"))
    truths, bench = (
        {path.parent: json.loads(path.read_text()) for path in paths},
        arguments.build / "bench_conversation",
    )
    confusable = {folder: truths.pop(folder) for folder in list(truths) if truths[folder]["twist"] in CONFUSABLE}
    threshold, doubt = fit_one_place(truths, bench)
    weights = "".join(f"    .{name} = {value:.3g},\n" for name, value in fit_talker(truths, bench, threshold).items())
    left, shortfall = fit_gain(truths, bench, arguments.build / "unmix")
    two = fit_two_people(confusable, bench, threshold)
    print(HEADER.format(one_place=threshold, doubt=doubt, talker=weights, two=two, left=left, shortfall=shortfall))
