"""Servers, with one file for each verb or pair of verbs."""
