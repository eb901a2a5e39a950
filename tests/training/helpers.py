import csv
import json


def read_metrics(directory):
    return json.loads((directory / "metrics.json").read_text())


def read_weights(directory):
    return (directory / "model.safetensors").read_bytes()


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("comment", "label"), *rows])
    return path


def write_kannada_file(path):
    """The first row is sarcastic, and one word determines the label."""
    rows = [
        (f"ಸಿನಿಮಾ {n} ಅಬ್ಬಬ್ಬಾ", "sarcastic") if n % 3 == 0 else (f"ಸಿನಿಮಾ {n} ಚೆನ್ನಾಗಿದೆ", "non sarcastic")
        for n in range(90)
    ]
    return write_rows(path, rows)


def create_random_words(generator, count, length=6):
    return ["".join(letters) for letters in generator.choice(list("aeikmnprstu"), (count, length))]
