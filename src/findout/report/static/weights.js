// A decision's what-if. The sums are exact, as decision/scoring.py's are, so that a tie is a tie.
(() => {
  "use strict";
  const scoring = document.querySelector(".scoring");
  if (!scoring) return;
  const sliders = [...scoring.querySelectorAll(".weight input")];
  const rows = [...scoring.querySelectorAll(".totals li")];
  const reset = scoring.querySelector(".what-if button");
  const said = scoring.querySelector(".what-if p");
  const asRecorded = said.textContent;
  const recorded = sliders.map((each) => each.defaultValue);
  const scores = rows.map((row) => row.dataset.scores.trim().split(" "));
  const winners = rows.filter((row) => row.matches(".first"));
  // A slider rounds to its step, so its value counts only once the reader has moved it.
  let weights = [...recorded];

  const decimals = (text) => text.split(".")[1] ?? "";
  const everyNumber = [...recorded, ...scores.flat(), sliders[0].step];
  const places = Math.max(...everyNumber.map((each) => decimals(each).length));
  const exact = (text) => BigInt(text.split(".")[0] + decimals(text).padEnd(places, "0"));
  const sum = (values) => values.reduce((total, each) => total + each, 0n);

  function written(total) {
    const digits = total.toString().padStart(2 * places + 1, "0");
    const point = digits.length - 2 * places;
    return `${digits.slice(0, point)}.${digits.slice(point)}`.replace(/\.?0*$/, "");
  }

  function outcome(first) {
    const names = first.map((row) => row.dataset.title).join(" and ");
    if (first.length > 1) return `${names} would tie`;
    const isSame = winners.length === 1 && winners[0] === first[0];
    return `${names} would ${isSame ? "still win" : "win instead"}`;
  }

  function draw() {
    const now = weights.map(exact);
    const totals = scores.map((row) => sum(row.map((score, at) => exact(score) * now[at])));
    const most = sum(now) * exact("10") || 1n;
    rows.forEach((row, at) => {
      const rank = 1 + totals.filter((other) => other > totals[at]).length;
      const share = Number((totals[at] * 10000n) / most) / 100;
      row.classList.toggle("first", rank === 1);
      row.querySelector(".rank").textContent = rank;
      row.querySelector(".total").textContent = written(totals[at]);
      row.querySelector(".bar").setAttribute("width", `${share}%`);
    });
    const moved = recorded.map((weight, at) => exact(weight) !== now[at]);
    sliders.forEach((slider, at) => {
      slider.parentElement.querySelector(".now").textContent = weights[at];
      slider.parentElement.querySelector(".was").hidden = !moved[at];
      slider.ariaValueText = weights[at];
    });
    const isSupposing = moved.includes(true);
    const first = rows.filter((row) => row.matches(".first"));
    scoring.classList.toggle("supposing", isSupposing);
    reset.ariaDisabled = String(!isSupposing);
    said.textContent = isSupposing
      ? `What if: ${outcome(first)}. The record is unchanged.`
      : asRecorded;
  }

  sliders.forEach((slider, at) => {
    slider.addEventListener("input", () => {
      weights[at] = slider.valueAsNumber.toFixed(decimals(slider.step).length);
      weights[at] = weights[at].replace(/(\.\d*?)0+$/, "$1").replace(/\.$/, "");
      draw();
    });
  });
  reset.addEventListener("click", () => {
    weights = [...recorded];
    for (const slider of sliders) slider.value = slider.defaultValue;
    draw();
  });
})();
