"""From an expression to print: `regroup` tidies it, and `arrange` makes of it a `layout`, which is text and LaTeX."""
