r"""The words and signs of formulas. Each sign has one spelling inside the reader: `<=`, `\leq` and `≤` are `\le`."""

from __future__ import annotations

from symbounds.expr import functions
from symbounds.expr.symbols import GREEK


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _synonyms(text: str) -> dict[str, str]:
    """Each line gives a sign, then its other spellings."""
    return {other: line.split()[0] for line in text.strip().splitlines() for other in line.split()}


SIGNS = _synonyms(r"""
    \le <= \leq \leqslant \leqq ≤ ⩽ ≦
    \ge >= \geq \geqslant \geqq ≥ ⩾ ≧
    < \lt
    > \gt
    = ==
    \ne != \neq ≠
    := \coloneqq \coloneq \triangleq \doteq \defeq \eqdef \eqqcolon =: \equiv ≡ ≔ ≜ ≝ ≐
    \lesssim \lessapprox \preceq \precsim <~ ≲
    \gtrsim \gtrapprox \succeq \succsim >~ ≳
    \asymp ≍
    \sim ∼
    \approx \simeq \approxeq \cong \thickapprox ~= ≈ ≃ ≅
    \ll << ≪
    \gg >> ≫
    \propto ∝
    \to -> \rightarrow \longrightarrow \downarrow \uparrow \searrow \nearrow → ↓ ↑ ⟶
    \implies => ==> \Rightarrow \Longrightarrow ⇒ ⟹
    \impliedby \Leftarrow \Longleftarrow ⇐ ⟸
    \iff <=> \Leftrightarrow \Longleftrightarrow ⇔ ⟺
    \in ∈
    \notin ∉
    \forall ∀
    \exists ∃
    \wedge \land ∧
    \vee \lor ∨
    \cdot \times \cdotp · ⋅ × ∙
    * \ast ∗
    \star ⋆
    \top \intercal ⊤
    \cup ∪
    \cap ∩
    \neg \lnot ¬
    / \div \slash ÷ ⁄ ∕
    ^ **
    - − – ‐ ‑
    \pm ±
    ' ′ ’
    : \colon
    \dots \ldots \cdots \dotsc \dotsb ... … ⋯
    \infty ∞
    \sum ∑
    \prod ∏
    \int ∫
    \frac \dfrac \tfrac \cfrac \nicefrac \sfrac
    \binom \dbinom \tbinom
    \hat \widehat
    \tilde \widetilde
    \bar \overline
    \mathbf \boldsymbol \bm \pmb
    \mathbb \mathbbm \mathds \Bbb
    \mathrm \mathit \textrm \mathsf \textsf \mathtt \texttt \textsc \textup \textnormal \operatorname \operatorname*
    ( \lparen
    ) \rparen
    [ \lbrack
    ] \rbrack
    \{ \lbrace
    \} \rbrace
    \lceil ⌈
    \rceil ⌉
    \lfloor ⌊
    \rfloor ⌋
    \langle ⟨
    \rangle ⟩
    | \vert \mid ∣
    \| \Vert \parallel ‖ ∥
    \\ \cr \newline \atop
    \quad \qquad \eqno
""")

_DECLARED = [function for function in functions.FUNCTIONS.values() if function.names]
# Each word for a function, with the one that stands for it in the reader. Those listed here are only notation.
FUNCTIONS = {word: function.names[0] for function in _DECLARED for word in function.names} | _synonyms(r"""
    log
    lg
    log2 lb
    log10
    log1p
    expm1
    digamma
    trigamma
    sqrt
    cbrt
    Sum sum
    Piecewise
    Rational
    kl_inverse
    kl_lower_inverse
""")
# As in Sum_i(b_i), where the index has no range.
INDEXED_BINDERS = {"Sum": r"\sum", "Product": r"\prod"} | {word: "\\" + word for word in ("min", "max", "inf", "sup")}
# Without a bracket after them, these are names like any other.
ALSO_NAMES = _words("sum lb sec sign")
LOGARITHMS = _words("log ln lg log2 log10")
# These take an argument without brackets too.
BARE_FUNCTIONS = LOGARITHMS | {function.names[0] for function in _DECLARED if function.bare}
LATEX_FUNCTIONS = {word: FUNCTIONS[word] for word in ("log", "lg", "lb")} | {
    word: name
    for word, name in FUNCTIONS.items()
    if not word[-1].isdigit() and functions.named(name) and name not in ("binomial", "factorial")
}
# What a superscript -1 makes of a function. On a logarithm it often is a power, and so is left in doubt.
INVERSES = {
    function.names[0]: inverse.names[0]
    for function in _DECLARED
    for inverse in _DECLARED
    if function.branches and function.branches[0].inverse is inverse.head and function.names[0] not in LOGARITHMS
}
# Functions that the engines do not have: each application is one quantity.
FOREIGN_FUNCTIONS = _words("det dim deg gcd ker tr Tr rank diag")
SPELT_BINDERS = {"Product": r"\prod", "Integral": r"\int"}

ORDER_RELATIONS = {r"\lesssim": "O", r"\gtrsim": "Omega", r"\asymp": "Theta", r"\sim": "~"}
INFORMAL_RELATIONS = _words(r"\approx \ll \gg \propto \to")
RELATIONS = _words(r"\le \ge < > = \ne := \in") | set(ORDER_RELATIONS) | INFORMAL_RELATIONS
EVENT_SIGNS = RELATIONS | _words(r"\notin \exists \forall \cap \cup \bigcup \bigcap \subset \subseteq")
IMPLICATIONS = _words(r"\implies \impliedby \iff")
SEPARATORS = _words(", ; : and or") | IMPLICATIONS
OPERATORS = _words(r"+ - * / \cdot ^ _ \wedge \vee")

CLOSERS = {
    "(": ")", "[": "]", "{": "}", r"\{": r"\}", r"\lceil": r"\rceil", r"\lfloor": r"\rfloor", r"\langle": r"\rangle",
    r"\lvert": r"\rvert", r"\lVert": r"\rVert", r"\begin": r"\end",
}  # fmt: skip
BRACKETS = _words(r"( [ \{")

ACCENTS = _words(r"\hat \tilde \bar \check \dot \ddot \vec \breve \underline")
FONTS = {r"\mathcal": "cal", r"\mathscr": "scr", r"\mathfrak": "frak", r"\mathbb": "bb", r"\mathbf": "bold"}
ADORNMENTS = ACCENTS | set(FONTS)
UPRIGHT = r"\mathrm"
MARKS = {"'": "prime", r"\prime": "prime", "*": "star", r"\star": "star", r"\dagger": "dagger", "+": "plus",
         "-": "minus", r"\top": "T", r"\circ": "circ", r"\perp": "perp"}  # fmt: skip

# A letter's command -> its name and its spelling. An empty spelling agrees with whichever the formula uses.
LETTERS = (
    {"\\" + name: (name, "\\" + name) for name in [*GREEK.values(), "ell"]}
    | {rf"\var{name}": (name, rf"\var{name}") for name in ("epsilon", "theta", "phi", "rho", "sigma", "kappa")}
    | {r"\eps": ("epsilon", ""), r"\veps": ("epsilon", r"\varepsilon")}
    | {letter: (name, "\\" + name) for letter, name in GREEK.items()}
    | {"ε": ("epsilon", ""), "ϵ": ("epsilon", r"\epsilon"), "ɛ": ("epsilon", ""), "µ": ("mu", r"\mu")}
    | {"ϕ": ("phi", r"\phi"), "ϑ": ("theta", r"\vartheta"), "ℓ": ("ell", r"\ell"), "∆": ("Delta", r"\Delta")}
)
# Macros that so many authors define alike that they need no definition: a font and a letter or word.
COMMON_MACROS = {
    r"\E": (r"\mathbb", "E"), r"\P": (r"\mathbb", "P"), r"\R": (r"\mathbb", "R"), r"\N": (r"\mathbb", "N"),
    r"\Z": (r"\mathbb", "Z"), r"\Prob": (UPRIGHT, "Pr"), r"\Pr": (UPRIGHT, "Pr"), r"\Var": (UPRIGHT, "Var"),
    r"\Cov": (UPRIGHT, "Cov"), r"\KL": (UPRIGHT, "KL"), r"\VC": (UPRIGHT, "VC"), r"\VCdim": (UPRIGHT, "VCdim"),
    r"\Rad": (UPRIGHT, "Rad"), r"\Re": (r"\mathbb", "R"),
} | {"\\" + word: (UPRIGHT, word) for word in FOREIGN_FUNCTIONS}  # fmt: skip
# Runs of letters that are one name even in LaTeX.
KNOWN_NAMES = _words("VCdim VCDim VCD VC KL Rad Pr Prob Var Cov err error risk loss Ldim Pdim poly polylog")
# Words that label a letter in a script, with or without upright type.
LABELS = _words("emp opt in out train test val true gen max min UC ERM SRM MLE PAC eff hat bar new old avg")

# Operators whose whole term is one quantity: its sort, and the name of its symbol.
BIG_OPERATORS = {
    r"\sup": ("supremum", "supremum"), r"\inf": ("supremum", "infimum"), r"\max": ("supremum", "maximum"),
    r"\min": ("supremum", "minimum"), r"\arg": ("supremum", "argument"), r"\argmax": ("supremum", "argmax"),
    r"\argmin": ("supremum", "argmin"), r"\lim": ("limit", "limit"), r"\limsup": ("limit", "limsup"),
    r"\liminf": ("limit", "liminf"), r"\int": ("integral", "integral"), r"\iint": ("integral", "integral"),
    r"\oint": ("integral", "integral"), r"\sum": ("sum", "total"), r"\prod": ("product", "product"),
    r"\nabla": ("derivative", "gradient"),
}  # fmt: skip

ORDER_NAMES = _words("O o Omega omega Theta")
SOFT_ORDER_NAMES = {"Otilde": "O~", "O_tilde": "O~", "Omega_tilde": "Omega~", "Theta_tilde": "Theta~",
                    "Omegatilde": "Omega~", "Thetatilde": "Theta~"}  # fmt: skip
FUNCTION_LETTERS = _words("f g F G phi psi Phi Psi ell")

SET_WORDS = {"real": "R", "reals": "R", "integer": "Z", "integers": "Z", "int": "Z", "natural": "N"}
SIGN_WORDS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}
KEYWORDS = {"and": "and", "or": "or", "implies": r"\implies", "iff": r"\iff", "in": r"\in", "oo": r"\infty",
            "infinity": r"\infty", "True": "True", "otherwise": "True", "else": "True"}  # fmt: skip
# Words that start a remark beside a formula.
PROSE_WORDS = _words("""
    for where if when whenever with provided given since because as by whp then so hence thus forall assuming suppose
    except not some exists mod eventually
""")
# The words that bring in the conditions of a formula.
QUALIFIER = (
    r"(?:(?:which |and this )?(?:holds|is true|(?:is )?valid) (?:only )?)?"
    r"(?:forall|for|where|if|whenever|when|provided|given|with|(?:as|so) long as|as soon as|as|assuming|assume"
    r"|supposing|suppose|such that|s\.t\.|subject to|in case|let)(?: (?:all|any|every|each|that))?"
)
# Words that join two statements. "A unless B" is "A or B".
CONNECTIVES = {"if and only if": "iff", "only if": "implies", "only when": "implies", "unless": "or"}
PYTHON_WORDS = _words("import def class return yield exec eval compile open print getattr globals input")

LAYOUT = _words(r"""
    \displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \nonumber \notag \allowbreak \nobreak
    \mathstrut \strut \qed \qedhere \hfill \small \footnotesize \large \Large \relax \protect \! \/ \- \[ \] \( \) $
    \boxed \ensuremath \mathop \mathord \mathrel \mathbin \mathopen \mathclose \smash \substack \mathnormal \lefteqn
    \shoveleft \shoveright \mathclap \displaybreak \it \mathinner \negthinspace \square \Box \blacksquare
""")
SPACES = _words(r"\, \: \; \> \thinspace \medspace \thickspace \enspace \space ~") | {"\\ ", "\\\n"}
# These take one argument that is no part of the formula.
LAYOUT_WITH_ARGUMENT = _words(r"""
    \label \tag \tag* \hspace \hspace* \vspace \vspace* \phantom \hphantom \vphantom \color \textcolor \mspace
""")
ENVIRONMENTS = _words("""
    equation align aligned alignat alignedat gather gathered multline multlined split eqnarray displaymath math
    flalign subequations array dmath IEEEeqnarray
""")
TEXT_COMMANDS = _words(r"\text \mbox \hbox \textit \textbf \emph \intertext \shortintertext")

# Every command that a remembered spelling may hold, beside letters, fonts and accents.
PRINTABLE = (
    (set(SIGNS.values()) - {"\\\\", r"\quad"})
    | set(MARKS) | set(CLOSERS) | set(CLOSERS.values()) | ADORNMENTS
    | (set(BIG_OPERATORS) - {r"\argmax", r"\argmin"})
    | _words(r"""
        + , ; ! . \% \log \ln \lg \exp \sin \cos \tan \sinh \cosh \tanh \sqrt \cap \cup \bigcap \bigcup
        \subset \subseteq \supset \supseteq \setminus \emptyset \neg \partial \otimes \oplus
        \mapsto \mp \#
    """)
) - {r"\begin", r"\end", "^", "_", "{", "}"}  # fmt: skip
