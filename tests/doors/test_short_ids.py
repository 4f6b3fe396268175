def test_an_answer_takes_the_start_of_the_id_of_whatever_waits(project):
    project.write("docs/a.md", "The tide rose by three millimetres in each of those years.")
    project.write(
        "plan.json",
        '{"effort": "simple", "aspects": [{"question": "How much?", "broad_query": "tide"}]}',
    )
    survey = ("survey", "Did the tide rise?", "--sources", "docs", "--json", "--backend")
    project.cli(*survey, "none")
    waiting = project.cli(*survey, "host").json
    assert (
        project.cli("survey", "status", "survey-did", "--json").json["error"]["code"]
        == "ambiguous_thread"
    )
    assert project.cli("survey", "status", waiting["id"][:-1], "--json").json["id"] == waiting["id"]
    answered = project.cli("answer", "survey-did", "--file", "plan.json", "--json").json
    assert answered["id"] == waiting["id"]
    assert answered["pending"]["id"] != waiting["pending"]["id"]
