"""Trains the encoder and its sieve. README.md in the folder above says how to run it."""
