"""The questions that researchers ask: is it ε-optimal, from what threshold, and how deep must it be?"""
