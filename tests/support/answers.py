"""Answers for a scripted model."""

CONTRACT = {"metric": "score", "comparator": ">", "target": 0.5}


def design_printing(score):
    return {"files": {"run.sh": f"echo score: {score}\n"}, "run": "sh run.sh"}


def script(mode="search", contract=CONTRACT, **replies):
    return {
        "frame": [{"mode": mode, "contract": contract}],
        "hypothesize": [
            {"statement": f"Idea {n} works", "rationale": "It might."} for n in range(1, 9)
        ],
        "design": [design_printing(0.9)],
        "learn": [{"takeaway": "Something was learned"}],
        **replies,
    }
