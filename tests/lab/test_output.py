import pytest
from hypothesis import given
from hypothesis import strategies as st

from findout import Contract
from findout.lab.output import read_run
from findout.lab.runner import Finished, Limits


def read(stdout, stderr="", exit_code=0, **terms):
    contract = Contract(**{"metric": "val_loss", "comparator": "<", "target": 1, **terms})
    return read_run(
        Finished(None, exit_code, 0.25, 0.125, 10, stdout, stderr), contract, Limits(1, 100)
    )


@pytest.mark.parametrize(
    "stdout",
    [
        "val_loss: 0.93",
        "val_loss: 2.5\nval_loss:      9.3e-1\ndone\n",
        "epoch 3 - loss: 0.1 - val_loss: 0.93 - lr: 0.001",
        "10%\rval_loss: 5\r\x1b[32mval_loss\x1b[0m=0.93\r\n",
        "val_loss: 0.93\nbest val_loss: 0.5\nbest_val_loss: 0.4",
        "{'val_loss': 0.93, 'epoch': 3}",
        "val_loss: 0.93.",
        "val_loss: tensor(0.9300, device='cuda:0', grad_fn=<MeanBackward0>)",
        "{'val_loss': np.float64(0.93), 'epoch': 3}",
        "val_loss: 2.3 (before training)\nepoch 2 val_loss: 0.93 100",
        "val_loss: 2.3\nFinal val_loss: 0.93",
        "best val_loss: 0.93",
        '__RESULT__ {"val_loss": 5}\nnoise __RESULT__ {"val_loss": 0.93} more\nval_loss: 7',
        '__RESULT__ {\n  "val_loss": 0.93\n}',
        '__RESULT__ {"note": "__RESULT__", "val_loss": 0.93}',
    ],
)
def test_the_metric_is_read_as_scripts_print_it(stdout):
    assert read(stdout).value == 0.93


@pytest.mark.parametrize(
    ("stdout", "cause", "words"),
    [
        ("val_loss: 0.5\nval_loss: nan", "not_a_number", "NaN"),
        ('__RESULT__ {"val_loss": NaN}', "not_a_number", "NaN"),
        ('__RESULT__ {"val_loss": -Infinity}', "not_a_number", "infinite"),
        ('__RESULT__ {"val_loss": null}', "not_a_number", "None"),
        ('__RESULT__ {"items": {"a": NaN}}', "not_a_number", "'a'"),
        ("val_loss: 0,93", "not_a_number", "0,93"),
        ("val_loss: tensor([0.5, 0.6])", "not_a_number", "tensor"),
        ("val_loss: tensor(nan)", "not_a_number", "NaN"),
        ("Val Loss 0.5", "no_metric", "`pattern`"),
        ("val_loss: 45/50", "not_a_number", "45/50"),
        ("__RESULT__ {\"val_loss\": 0.5}\n__RESULT__ {'val_loss': 9}", "bad_result", "JSON"),
        ("valloss: 0.5", "no_metric", "did you mean 'valloss'"),
        ("val_loss: 2m30s", "not_a_number", "2m30s"),
        ("val_loss: 1 234", "not_a_number", "1 234"),
        ("best val_loss: 1, worst val_loss: 2", "no_metric", "both"),
        ('__RESULT__ {"items": {"a": 1, "b": 0}, "val_loss": 9}', "bad_result", "not their mean"),
        ("", "no_metric", "val_loss"),
    ],
)
def test_a_bad_number_is_a_failure_and_never_an_earlier_number(stdout, cause, words):
    run = read(stdout)
    assert (run.value, run.failure.cause) == (None, cause)
    assert words in run.failure.why


def test_a_later_line_that_is_passed_over_is_kept_for_a_dry_run():
    log = "val_loss: 2.3\nEpoch 3 ended with val_loss: 0.3\n"
    assert (read(log).value, read(log).passed_over) == (2.3, "Epoch 3 ended with val_loss: 0.3")
    assert read(log, metric="with val_loss").value == 0.3
    assert read(f"{log}val_loss: 0.2 (best val_loss: 0.1)").passed_over == ""


def test_a_number_printed_before_a_crash_does_not_count():
    run = read("val_loss: 0.1", "Traceback...\nKeyError: 'x'\n", exit_code=1)
    assert (run.value, run.failure.why) == (None, "it exited with status 1: KeyError: 'x'")


def test_a_pattern_picks_the_last_match():
    assert read("took 3 ms\ntook 12.5 ms", pattern=r"took ([\d.]+) ms").value == 12.5


def test_a_script_cannot_report_a_built_in_metric():
    run = read('__RESULT__ {"cpu_seconds": 0.0001}', metric="cpu_seconds")
    assert (run.value, run.printed) == (0.125, {})


def test_long_values_are_kept_as_digests_that_still_tell_them_apart():
    def key(last):
        return read(f'__RESULT__ {{"val_loss": 1, "out": {[*range(2000), last]}}}').printed["out"]

    assert key(0.1 + 0.2) == key(0.3) != key(0.4)
    assert len(key(0.3)) < 100


@given(st.floats(-1e100, 1e100), st.text())
def test_any_number_is_read_back_after_any_noise(number, noise):
    assert read(f"{noise}\nval_loss: {number!r}\n").value == number
