"""Values at points and over ranges: Arb enclosures and exact comparison."""

import sympy as sp

from symbounds.expr.root import ImplicitRoot, Searched
from symbounds.expr.terms.nodes import Extremum, Integral, Product
from symbounds.kernel.evaluation.balls import binder_ball
from symbounds.kernel.evaluation.chart import stepped_root
from symbounds.kernel.evaluation.exact import rounded_value
from symbounds.kernel.evaluation.extrema import extremum_ball, extremum_interval
from symbounds.kernel.evaluation.integration.quadrature import integral_ball
from symbounds.kernel.evaluation.integration.ranges import product_interval, total_interval
from symbounds.kernel.evaluation.integration.summation import product_ball, sum_ball
from symbounds.kernel.evaluation.intervals import binder_interval
from symbounds.kernel.evaluation.line import root_ball

# An expression may hold a root or a binder, and the enclosure of one evaluates expressions. The two are joined here.
binder_ball.register(ImplicitRoot, lambda root, values: (stepped_root if root.has_steps else root_ball)(root, values))
binder_ball.register(Extremum, extremum_ball)
binder_ball.register(Integral, integral_ball)
binder_ball.register(sp.Sum, sum_ball)
binder_ball.register(Product, product_ball)
binder_interval.register(Integral | sp.Sum, total_interval)
binder_interval.register(Product, product_interval)
binder_interval.register(Extremum, extremum_interval)
Searched.evaluator = rounded_value
