"""Prints the number of triplet seeds. Arguments: a file of hits, and one of settings."""

import sys

import hepcl

print(len(hepcl.Triplet(config=sys.argv[2]).run(sys.argv[1])))
