"""Last stage: groups to terms, by recursive descent. `parser` has the grammar, and `operands` what it joins."""
