"""The publications that entries cite. A field that no bibliographic record confirmed is left out."""

from __future__ import annotations

import re

from symbounds.theory.provenance import Work

_ACCENTS = {"á": r"{\'a}", "é": r"{\'e}", "ú": r"{\'u}", "ü": r"{\"u}", "ô": r"{\^o}"}


def _work(entry_type: str, by: str, title: str, **fields: str | int) -> Work:
    """`by` is "Surname, Initials; Surname, Initials (year)". Braces in the title keep BibTeX off a capital."""
    authors, year = by.removesuffix(")").split(" (")
    surnames = [name.partition(",")[0] for name in authors.split("; ")]
    who = " and ".join(surnames) if len(surnames) < 3 else f"{surnames[0]} et al."
    given = {"author": authors.replace("; ", " and "), "title": title, **fields, "year": year}
    return Work(
        re.sub("[^a-z]", "", surnames[0].lower().replace("á", "a")) + year,
        f"{who}, {re.sub('[{}$]', '', title)} ({year})",
        entry_type,
        tuple((name, str(value).translate(str.maketrans(_ACCENTS))) for name, value in given.items()),
    )


def _article(by: str, title: str, place: str) -> Work:
    """`place` is "Journal volume(number):first-last", where the number may be missing."""
    journal, _, place = place.rpartition(" ")
    volume, _, pages = place.partition(":")
    numbers = dict(zip(("volume", "number"), re.findall(r"\d+", volume), strict=False))
    return _work("article", by, title, journal=journal, **numbers, pages=pages.replace("-", "--"))


def _book(by: str, title: str, publisher: str, **fields: str | int) -> Work:
    return _work("book", by, title, publisher=publisher, **fields)


def _paper(by: str, title: str, conference: str, **fields: str | int) -> Work:
    return _work("inproceedings", by, title, booktitle=conference, **fields)


_JASA = "Journal of the American Statistical Association"
_JMLR = "Journal of Machine Learning Research"
_JCSS = "Journal of Computer and System Sciences"
_FOCM = "Foundations of Computational Mathematics"
_STATISTICS, _PROBABILITY = "The Annals of Statistics", "The Annals of Probability"
_VC = "{V}apnik-{C}hervonenkis"

# The two texts that the errata are about.
REPORT = _work(
    "techreport",
    "Marques de Sá, J. P. (2004)",
    "Learning Bounds",
    institution="FEUP/INEB",
    address="Porto",
    number="1/2004",
)
SLIDES = Work(
    "vcslides",
    "Computational Learning Theory (VC Dimension), lecture slides",
    "misc",
    (
        ("key", "Computational Learning Theory"),
        ("title", "Computational Learning Theory ({VC} Dimension)"),
        ("howpublished", "Lecture slides, author not given"),
    ),
)

ABU_MOSTAFA = _book("Abu-Mostafa, Y. S.; Magdon-Ismail, M.; Lin, H.-T. (2012)", "Learning from Data", "AMLBook")
ANTHONY_BARTLETT = _book(
    "Anthony, M.; Bartlett, P. L. (1999)",
    "Neural Network Learning: Theoretical Foundations",
    "Cambridge University Press",
)
AZUMA = _article(
    "Azuma, K. (1967)",
    "Weighted Sums of Certain Dependent Random Variables",
    "Tôhoku Mathematical Journal 19(3):357-367",
)
BARTLETT_MAIOROV_MEIR = _article(
    "Bartlett, P. L.; Maiorov, V.; Meir, R. (1998)",
    "Almost Linear {VC}-Dimension Bounds for Piecewise Polynomial Networks",
    "Neural Computation 10:2159-2173",
)
BATES = _article(
    "Bates, S.; Angelopoulos, A.; Lei, L.; Malik, J.; Jordan, M. I. (2021)",
    "Distribution-Free, Risk-Controlling Prediction Sets",
    "Journal of the ACM 68(6):43:1-43:34",
)
BAUM_HAUSSLER = _article(
    "Baum, E. B.; Haussler, D. (1989)", "What Size Net Gives Valid Generalization?", "Neural Computation 1(1):151-160"
)
BENNETT = _article(
    "Bennett, G. (1962)",
    "Probability Inequalities for the Sum of Independent Random Variables",
    f"{_JASA} 57(297):33-45",
)
BERNSTEIN = _article(
    "Bernstein, S. (1924)",
    "On a Modification of {C}hebyshev's Inequality and of the Error Formula of {L}aplace",
    "Ann. Sci. Inst. Sav. Ukraine, Sect. Math. 1(4):38-49",
)
BLUMER = _article(
    "Blumer, A.; Ehrenfeucht, A.; Haussler, D.; Warmuth, M. K. (1989)",
    f"Learnability and the {_VC} Dimension",
    "Journal of the ACM 36:929-965",
)
BOUCHERON = _book(
    "Boucheron, S.; Lugosi, G.; Massart, P. (2013)",
    "Concentration Inequalities: A Nonasymptotic Theory of Independence",
    "Oxford University Press",
)
BOUSQUET_ELISSEEFF = _article(
    "Bousquet, O.; Elisseeff, A. (2002)", "Stability and Generalization", f"{_JMLR} 2:499-526"
)
BRETAGNOLLE_HUBER = _article(
    "Bretagnolle, J.; Huber, C. (1979)",
    "Estimation des densités: risque minimax",
    "Zeitschrift für Wahrscheinlichkeitstheorie und verwandte Gebiete 47(2):119-137",
)
BURGES = _article(
    "Burges, C. J. C. (1998)",
    "A Tutorial on Support Vector Machines for Pattern Recognition",
    "Data Mining and Knowledge Discovery 2(2):121-167",
)
CAMPI_GARATTI = _article(
    "Campi, M. C.; Garatti, S. (2008)",
    "The Exact Feasibility of Randomized Solutions of Uncertain Convex Programs",
    "SIAM Journal on Optimization 19(3):1211-1230",
)
CATONI = _book(
    "Catoni, O. (2007)",
    "{PAC}-{B}ayesian Supervised Classification: The Thermodynamics of Statistical Learning",
    "Institute of Mathematical Statistics",
    series="Lecture Notes--Monograph Series",
    volume=56,
)
CESA_BIANCHI_LUGOSI = _book(
    "Cesa-Bianchi, N.; Lugosi, G. (2006)", "Prediction, Learning, and Games", "Cambridge University Press"
)
CHERNOFF = _article(
    "Chernoff, H. (1952)",
    "A Measure of Asymptotic Efficiency for Tests of a Hypothesis Based on the Sum of Observations",
    "The Annals of Mathematical Statistics 23(4):493-507",
)
CLOPPER_PEARSON = _article(
    "Clopper, C. J.; Pearson, E. S. (1934)",
    "The Use of Confidence or Fiducial Limits Illustrated in the Case of the Binomial",
    "Biometrika 26(4):404-413",
)
COVER = _article(
    "Cover, T. M. (1965)",
    "Geometrical and Statistical Properties of Systems of Linear Inequalities with Applications in Pattern Recognition",
    "IEEE Transactions on Electronic Computers 14:326-334",
)
DASGUPTA_GUPTA = _article(
    "Dasgupta, S.; Gupta, A. (2003)",
    "An Elementary Proof of a Theorem of {J}ohnson and {L}indenstrauss",
    "Random Structures and Algorithms 22(1):60-65",
)
DEVROYE_LUGOSI = _article(
    "Devroye, L.; Lugosi, G. (1995)",
    "Lower Bounds in Pattern Recognition and Learning",
    "Pattern Recognition 28(7):1011-1018",
)
EHRENFEUCHT = _article(
    "Ehrenfeucht, A.; Haussler, D.; Kearns, M.; Valiant, L. (1989)",
    "A General Lower Bound on the Number of Examples Needed for Learning",
    "Information and Computation 82(3):247-261",
)
FANO = _book("Fano, R. M. (1961)", "Transmission of Information: A Statistical Theory of Communications", "MIT Press")
FLOYD_WARMUTH = _article(
    "Floyd, S.; Warmuth, M. (1995)",
    f"Sample Compression, Learnability, and the {_VC} Dimension",
    "Machine Learning 21(3):269-304",
)
FREEDMAN = _article("Freedman, D. A. (1975)", "On Tail Probabilities for Martingales", f"{_PROBABILITY} 3(1):100-118")
GOLDBERG_JERRUM = _article(
    "Goldberg, P. W.; Jerrum, M. R. (1995)",
    f"Bounding the {_VC} Dimension of Concept Classes Parameterized by Real Numbers",
    "Machine Learning 18:131-148",
)
HANNEKE = _article("Hanneke, S. (2016)", "The Optimal Sample Complexity of {PAC} Learning", f"{_JMLR} 17(38):1-15")
HOEFFDING = _article(
    "Hoeffding, W. (1963)", "Probability Inequalities for Sums of Bounded Random Variables", f"{_JASA} 58(301):13-30"
)
HOWARD = _article(
    "Howard, S. R.; Ramdas, A.; McAuliffe, J.; Sekhon, J. (2021)",
    "Time-Uniform, Nonparametric, Nonasymptotic Confidence Sequences",
    f"{_STATISTICS} 49(2):1055-1080",
)
KARPINSKI_MACINTYRE = _article(
    "Karpinski, M.; Macintyre, A. (1997)",
    "Polynomial Bounds for {VC} Dimension of Sigmoidal and General {P}faffian Neural Networks",
    f"{_JCSS} 54(1):169-176",
)
LAURENT_MASSART = _article(
    "Laurent, B.; Massart, P. (2000)",
    "Adaptive Estimation of a Quadratic Functional by Model Selection",
    f"{_STATISTICS} 28(5):1302-1338",
)
LITTLESTONE = _article(
    "Littlestone, N. (1988)",
    "Learning Quickly When Irrelevant Attributes Abound: A New Linear-Threshold Algorithm",
    "Machine Learning 2(4):285-318",
)
LUGOSI_MENDELSON = _article(
    "Lugosi, G.; Mendelson, S. (2019)",
    "Mean Estimation and Regression under Heavy-Tailed Distributions: A Survey",
    f"{_FOCM} 19(5):1145-1190",
)
MASSART_DKW = _article(
    "Massart, P. (1990)",
    "The Tight Constant in the {D}voretzky-{K}iefer-{W}olfowitz Inequality",
    f"{_PROBABILITY} 18(3):1269-1283",
)
MASSART_LEMMA = _article(
    "Massart, P. (2000)",
    "Some Applications of Concentration Inequalities to Statistics",
    "Annales de la Faculté des Sciences de Toulouse 9:245-303",
)
MAURER = _work("misc", "Maurer, A. (2004)", "A Note on the {PAC} {B}ayesian Theorem", howpublished="arXiv:cs/0411099")
MAURER_PONTIL = _paper(
    "Maurer, A.; Pontil, M. (2009)",
    "Empirical {B}ernstein Bounds and Sample Variance Penalization",
    "Proceedings of the 22nd Annual Conference on Learning Theory",
)
MCDIARMID = _work(
    "incollection",
    "McDiarmid, C. (1989)",
    "On the Method of Bounded Differences",
    booktitle="Surveys in Combinatorics",
    pages="148--188",
    publisher="Cambridge University Press",
)
MITCHELL = _book("Mitchell, T. M. (1997)", "Machine Learning", "McGraw-Hill")
MOHRI = _book(
    "Mohri, M.; Rostamizadeh, A.; Talwalkar, A. (2018)",
    "Foundations of Machine Learning",
    "MIT Press",
    edition="Second",
)
ROBBINS = _article(
    "Robbins, H. (1955)", "A Remark on {S}tirling's Formula", "The American Mathematical Monthly 62(1):26-29"
)
SAUER = _article(
    "Sauer, N. (1972)", "On the Density of Families of Sets", "Journal of Combinatorial Theory, Series A 13(1):145-147"
)
SERFLING = _article(
    "Serfling, R. J. (1974)",
    "Probability Inequalities for the Sum in Sampling without Replacement",
    f"{_STATISTICS} 2(1):39-48",
)
THIEMANN = _paper(
    "Thiemann, N.; Igel, C.; Wintenberger, O.; Seldin, Y. (2017)",
    "A Strongly Quasiconvex {PAC}-{B}ayesian Bound",
    "International Conference on Algorithmic Learning Theory",
    pages="466--492",
)
TROPP = _article(
    "Tropp, J. A. (2012)", "User-Friendly Tail Bounds for Sums of Random Matrices", f"{_FOCM} 12(4):389-434"
)
VAPNIK = _book("Vapnik, V. N. (1998)", "Statistical Learning Theory", "Wiley", address="New York")
VAPNIK_CHERVONENKIS_1971 = _article(
    "Vapnik, V. N.; Chervonenkis, A. Y. (1971)",
    "On the Uniform Convergence of Relative Frequencies of Events to Their Probabilities",
    "Theory of Probability and Its Applications 16(2):264-280",
)
VAPNIK_CHERVONENKIS_1974 = _work("misc", "Vapnik, V. N.; Chervonenkis, A. Y. (1974)", "Theory of Pattern Recognition")
VOVK = _paper(
    "Vovk, V. (2012)",
    "Conditional Validity of Inductive Conformal Predictors",
    "Asian Conference on Machine Learning",
    pages="475--490",
)
WEISSMAN = _work(
    "techreport",
    "Weissman, T.; Ordentlich, E.; Seroussi, G.; Verdú, S.; Weinberger, M. J. (2003)",
    "Inequalities for the {$L_1$} Deviation of the Empirical Distribution",
    institution="Hewlett-Packard Laboratories",
    number="HPL-2003-97R1",
)

# It restates published theorems in Lean, each with the page that it comes from.
PROVE2ME = "the Prove2Me theorem library (prove2.me)"
CANONNE = "C. Canonne's notes (github.com/ccanonne/probabilitydistributiontoolbox)"
