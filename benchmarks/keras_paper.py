"""The paper's network in Keras, padded to 100 words. Prints each epoch's seconds as JSON."""

import json
import sys
import time

import keras
import numpy as np
from keras import layers

from dravidian_sarcasm.training.tokenizers import fit_keras_tokenizer
from dravidian_sarcasm_data.corpora.fire2024 import read_task


def main(language: str, epochs: int) -> None:
    task = read_task(language)
    texts = task["train"].texts + task["validation"].texts
    labels = np.append(task["train"].labels, task["validation"].labels)
    model = keras.Sequential([layers.Embedding(20_000, 256)])
    for units, sequences in ((128, True), (64, True), (32, False)):
        model.add(layers.Bidirectional(layers.LSTM(units, return_sequences=sequences)))
        model.add(layers.Dropout(0.5))
    for layer in (layers.Dense(32, activation="relu"), layers.Dropout(0.5), layers.Dense(1, "sigmoid")):
        model.add(layer)
    model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
    ids = fit_keras_tokenizer(texts, 20_000)(texts, padding="max_length", return_tensors="np")["input_ids"]
    timestamps = [time.perf_counter()]
    timer = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: timestamps.append(time.perf_counter()))
    model.fit(ids, labels, batch_size=32, epochs=epochs, validation_split=0.1, callbacks=[timer], verbose=0)
    print(json.dumps(np.diff(timestamps).tolist()))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
