"""English words that a rewording may add, drop or exchange, as patterns over lower-case text."""

import re

NOT, BASELINE = "NOT", "THAN"
DIRECTIONS = frozenset(
    re.findall(r"\w+", "UP DOWN FAST SLOW BETTER WORSE ABOVE BELOW ATLEAST ATMOST WITHOUT")
)

# Leaving one of these out turns a claim round.
REVERSING = re.findall(
    r"\w+",
    """
    removing disabling dropping skipping avoiding deleting omitting eliminating preventing
    stopping ignoring bypassing reverting reversing reverse inverse negatively negative rarely
    hardly barely only except unless until before after half halving doubling nothing none lacks
    """,
)

# They say nothing themselves, but show which part each other word plays.
LINKS = frozenset(
    re.findall(
        r"\w+",
        """
        of in on at for to into onto by with via through from as when whenever if once while
        during per across within over where because thanks due
        """,
    )
)

FILLER = frozenset(
    re.findall(
        r"\w+",
        """
        a an the this that these those it its our we i you your their they them there s which
        is are was were be been being am do does did doing done has have had having will would
        should shall can could may might must going so then and also just still even itself
        make makes making made get gets getting got become becomes becoming give gives giving
        use uses using used usage employ employs employing apply applies applying applied
        utilize utilizes utilizing adopt adopts adopting introduce introduces introducing
        add adds adding added switch switches switching switched lead leads leading
        yield yields yielding produce produces producing achieve achieves achieving achieved
        reach reaches reaching bring brings bringing provide provides offer offers deliver delivers
        run runs running perform performs keep keeps keeping kept stay stays remain remains
        take takes need needs needed require requires required show shows let lets allow allows
        go goes come comes expect expected predict hypothesis hypothesize believe think
        significantly noticeably measurably substantially considerably clearly markedly actually
        really simply greatly indeed likely probably much overall total each every amount
        approach method technique strategy way code implementation version based consumption
        here fact again now very quite far lot instead try trying propose claim
        offering showing including setting putting providing having means footprint
        """,
    )
)

# What grows or shrinks. One statement may leave it unsaid, but "more" is not "larger".
SCALES = {
    word: scale
    for scale, words in (
        ("size", "size sizes larger bigger smaller"),
        ("count", "count number more fewer"),
        ("length", "length longer shorter"),
    )
    for word in words.split()
}
GOOD_WHEN_HIGH = frozenset(
    re.findall(r"\w+", "accuracy throughput recall precision score quality reward yield speed")
)
GOOD_WHEN_LOW = frozenset(re.findall(r"\w+", "latency loss error errors perplexity overhead time"))
CONVERSES = ({"UP", "DOWN"}, {"FAST", "SLOW"}, {"BETTER", "WORSE"})

_DOWN = (
    r"reduc(?:e[sd]?|ing|tions?)|decreas(?:e[sd]?|ing)|lower(?:s|ed|ing)?|cut(?:s|ting)?(?: down)?"
    r"|shrinks?|shrinking|shorten(?:s|ed|ing)?|shorter|less|fewer|smaller|saves?|falls?|drops"
    r"|(?:go(?:es)?|brings?|comes?) down|lessen(?:s|ed)?|declin(?:es?|ed)|diminish(?:es|ed)?"
    r"|minimi[sz]e[sd]|eas(?:es|ed)|trims|curbs|shrunk|dropped"
)
_UP = (
    r"increas(?:e[sd]?|ing)|rais(?:e[sd]?|ing)|boost(?:s|ed)?|lifts?|higher|greater|larger|bigger"
    r"|more|longer|ris(?:es?|ing)|grows?|go(?:es)? up|maximi[sz]e[sd]|climbs|elevates"
)

# In this order: a phrase comes before the words that it is made of.
PHRASES = tuple(
    (re.compile(rf"(?<!\w)(?:{pattern})(?!\w)"), f" {meaning} ")
    for pattern, meaning in (
        (
            r"(?:ha(?:s|ve) )?no (?:effect|impact|influence) on|makes? no difference to",
            "not affect",
        ),
        (r"(?<=not )(?:change|alter|impact|influence)", "affect"),
        (r"(?:positive|beneficial) (?:effect|impact) on|benefits", "improves"),
        (r"(?:negative|harmful) (?:effect|impact) on", "hurts"),
        (r"helps? to|tends? to|serves? to|ends? up|(?<=less )(?:frequent|common|often)", ""),
        (r"halve[sd]", "cuts half"),
        (r"at least|no (?:less|fewer) than|or more", "ATLEAST"),
        (r"at most|no more than|or less", "ATMOST"),
        (r"(?:less|fewer|lower|smaller) than(?= \d)|under(?= \d)|below|beneath", "BELOW"),
        (r"(?:more|greater|higher|larger) than(?= \d)|over(?= \d)|above|exceed(?:s|ing)?", "ABOVE"),
        (r"fail(?:s|ed)? to|cannot|not|no|never|neither|nicht|kein\w*|pas|non|niet|n\u00e3o", NOT),
        (r"without", "WITHOUT"),
        (r"instead of|rather than|in place of|compared (?:to|with)|versus|vs|than", BASELINE),
        (r"beats?|outperforms?", f"BETTER {BASELINE}"),
        (r"spe?ed(?:s|ing)? ?ups?|faster|quicker|accelerat(?:e[sd]?|ing)|more quickly", "FAST"),
        (r"slow(?:s|ed|ing)? ?downs?|slows|slower|more slowly", "SLOW"),
        (r"improv(?:e[sd]?|ing|ements?)|better|enhanc(?:e[sd]?|ing)|helps?", "BETTER"),
        (r"worse(?:ns?)?|hurts?|harms?|degrad(?:e[sd]?|ing)", "WORSE"),
        (_DOWN, "DOWN"),
        (_UP, "UP"),
        (r"results? in|resulting in|turn(?:s|ing)? on|enabl(?:e[sd]?|ing)", ""),
        (r"run ?time|(?:running|execution) time", "time"),
        (r"removal|deleting|eliminating|getting rid of|taking out", "removing"),
        (r"(?:turn|switch)ing off|deactivating", "disabling"),
        (r"omitting|leaving out|bypassing", "skipping"),
        (r"capping", "limiting"),
        (r"regular expressions?|regexp?e?s?", "regex"),
        (r"asynchronous(?:ly)?", "async"),
        (r"matrices", "matrix"),
        (r"indices", "index"),
        (r"hidden", "hide"),
        (r"(?<=\d )(?:s|secs?)", "seconds"),
        (r"memoi[sz](?:e[sd]?|ing|ation)", "cache"),
        (r"associated|correlated|linked|correlates", "associated"),
        (r"per ?cent", "%"),
        (r"twice", "2 x"),
        (r"(?<=\d )times", "x"),
        (r"milliseconds?", "ms"),
        (r"megabytes?", "mb"),
    )
)
