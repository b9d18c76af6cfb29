"""Behaviour in time and under change: learning curves, waiting times, relaxation and derivatives."""
