"""sklearn_command.py MIXTURE FOLDER: scikit-learn's FastICA at its fastest, from a file to files."""

import sys

import soundfile
from sklearn.decomposition import FastICA

samples, rate = soundfile.read(sys.argv[1], dtype="float32")
for index, source in enumerate(FastICA(whiten_solver="eigh", random_state=0).fit_transform(samples).T):
    soundfile.write(f"{sys.argv[2]}/{index}.wav", source, rate, "FLOAT")
