"""Golden records: seeded play, stored as inputs with their outputs, to prove a refactoring safe.

    PYTHONPATH=tests python -m golden.record DIRECTORY [GAME...] [--small]
    PYTHONPATH=tests python -m golden.compare DIRECTORY [GAME...] [--update]

Only `adapter.py` uses the product's Python names. The other modules use only names that users'
files and commands contain, which a refactoring must keep.
"""
