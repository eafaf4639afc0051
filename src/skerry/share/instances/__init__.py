"""Share instances: each copy of a share that a back end holds, as administrators see it."""
