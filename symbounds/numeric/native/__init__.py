"""Generated functions as single loops of machine code, for long arrays.

NumPy makes one pass over memory for each operation. Here a generated function is run once on `Lanes`, which record
what it does, and LLVM compiles the record. A loop handles ordinary values only, and leaves any other block to NumPy.
"""
