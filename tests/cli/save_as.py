"""Saves a file again as editors, spreadsheets, pandas and numpy do, for the tests in inputs.c.

usage: save_as.py FILE FOLDER

Each form goes into a subfolder of FOLDER. If hepcl must refuse a form, the subfolder's name is
"refused", a blank, and words that the error message must have.
"""

import csv
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

source, out = Path(sys.argv[1]), Path(sys.argv[2])


def place(form):
    (out / form).mkdir(parents=True)
    return out / form / source.name


def edited(form, text, encoding="utf-8", newline="\n"):
    with open(place(form), "w", encoding=encoding, newline=newline) as file:
        file.write(text)


def save_as_editors(text):
    edited("notepad", text, "utf-8-sig", "\r\n")
    edited("blank-lines", "\n" + text.replace("\n", " \n") + "\n\n", newline="\r\n")
    edited("no-last-line-end", text.rstrip("\n"))
    edited("refused UTF-16", text, "utf-16", "\r\n")


def save_table():
    frame = pd.read_csv(source, float_precision="round_trip")
    numbers = frame.select_dtypes("number")
    frame.to_csv(place("pandas"))
    frame.to_csv(place("pandas-tabs"), sep="\t", index=False)
    frame.to_csv(place("pandas-quoted"), quoting=csv.QUOTE_ALL, index=False)
    frame.astype({name: float for name in numbers}).to_csv(place("pandas-floats"), index=False)
    frame[frame.columns[::-1]].rename(columns=str.upper).to_csv(place("reordered"), index=False)
    frame.assign(note='café, "x"\n2').to_csv(place("notes"), index=False, encoding="cp1252")
    text = frame.to_csv(sep=";", decimal=",", index=False)
    edited("spreadsheet-german", text, "utf-8-sig", "\r\n")
    edited("spreadsheet-title", "sep=;\nExport;;\n;;\n" + text.replace("\n", ";;\n") + ";;\n")
    edited("spreadsheet-mac", frame.to_csv(index=False), newline="\r")
    formats = ["%.18e" if name in numbers else "%s" for name in frame]
    for form, gap in ("numpy", " "), ("numpy-commas", ","):
        np.savetxt(place(form), frame.to_numpy(object), formats, gap, header=gap.join(frame))


def save_json(text):
    values = json.loads(text)
    edited("python-one-line", json.dumps(values, sort_keys=True))
    edited("python-floats", json.dumps(json.loads(text, parse_int=float), indent="\t"))
    edited("refused not valid JSON", text.rstrip()[:-1].rstrip() + ",\n}")
    edited("refused duplicate", text.rstrip()[:-1] + "," + json.dumps(values)[1:])
    edited("refused not valid JSON: string", str(values))


text = source.read_text()
save_as_editors(text)
if source.suffix == ".csv":
    save_table()
elif source.suffix == ".json":
    save_json(text)
else:
    edited("tabs", text.replace(" ", "\t"))
