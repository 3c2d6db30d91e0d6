"""Words that papers use about themselves, in any field. They would otherwise make topics of their own."""

from peerlode_core.text import terms

_WORDS = """
    able abstract achieve additionally aim allow applied approach article associated available based best better
    compared conclude conclusion conduct consider consistently contribution copyright current demonstrate describe
    despite discuss elsevier employ enable encouraging et al existing experiments experimental explore extensive
    finally findings first focus found furthermore give given good important improve
    improvement include indicate introduce investigate known like made main make method need new novel obtain
    outperform overall paper particular perform possible present previous previously promising propose provide
    publicly purpose recent recently remain report require reserved respectively result reveal second shown show
    significant significantly specifically study substantially suggest take three two typically use
    various way widely work
"""
# "state" and "art" are subjects elsewhere, so only the phrase goes.
PHRASES = r"(?i)\bstate[- ]of[- ]the[- ]art\b|https?://\S+"
STEMS = frozenset(terms(_WORDS))
