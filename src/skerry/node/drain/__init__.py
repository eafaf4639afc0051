"""Draining a node: moving its servers, volumes and shares to the others.

A drain is a row, and a periodic task on that node starts one move after another. Each move is an
ordinary operation, so a drain goes on after a crash and needs no client to stay connected.
"""
