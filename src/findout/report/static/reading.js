// One view at a time, evidence in a pane, and a filter. Without this, all of it is one long page.
(() => {
  "use strict";
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const views = all(".view");
  const reader = document.getElementById("reader");
  const targetOf = (hash) => document.getElementById(hash.slice(1));
  const places = new Map();
  let here = location.hash;
  let followed = false;

  function focusOn(element) {
    element.tabIndex = -1;
    element.focus({ preventScroll: true });
  }

  // Going back returns to where the reader was, and to the link that they left by.
  function show(event) {
    const target = targetOf(location.hash);
    const view = target?.closest(".view") ?? views[0];
    const place = !followed && places.get(location.hash);
    for (const each of views) each.classList.toggle("shown", each === view);
    for (const link of all(".masthead a")) {
      link.ariaCurrent = link.hash === `#${view.id}` ? "page" : null;
    }
    reader.close();
    if (place) {
      place.link.focus({ preventScroll: true });
      scrollTo(0, place.y);
    } else {
      if (target && target !== view) target.scrollIntoView();
      else if (event) scrollTo(0, 0);
      if (event) focusOn(target ?? view);
    }
    here = location.hash;
    followed = false;
  }

  // A quote is shown inside its finding, so that the reader can hold it against the claim.
  function open(target) {
    const copy = (target.closest(".finding") ?? target).cloneNode(true);
    const wanted = all(".citation", copy).find((each) => each.id === target.id);
    for (const each of [copy, ...all("[id]", copy)]) each.removeAttribute("id");
    copy.classList.remove("filtered");
    reader.lastElementChild.replaceChildren(copy);
    if (!reader.open) reader.showModal();
    reader.querySelector("button").focus();
    reader.scrollTo(0, 0);
    wanted?.classList.add("wanted");
    wanted?.scrollIntoView({ block: "nearest" });
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    const target = link && targetOf(link.hash);
    if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (target.matches(".opens")) {
      event.preventDefault();
      return open(target);
    }
    reader.close();
    places.set(here, { y: scrollY, link: reader.contains(link) ? document.activeElement : link });
    followed = true;
    if (link.hash === location.hash) show(event);
  });
  reader.addEventListener("click", (event) => {
    if (event.target === reader || event.target.matches("button")) reader.close();
  });
  addEventListener("hashchange", show);

  // For browsers that cannot open a fold from a style sheet.
  let closed = [];
  addEventListener("beforeprint", () => {
    reader.close();
    closed = all("details:not([open])");
    for (const each of closed) each.open = true;
  });
  addEventListener("afterprint", () => {
    for (const each of closed) each.open = false;
  });

  document.querySelector(".filter input")?.addEventListener("input", ({ target }) => {
    const words = target.value.toLowerCase().split(/\s+/);
    const cards = all("#evidence .finding");
    const kept = cards.filter((card) => {
      const text = card.textContent.toLowerCase();
      return !card.classList.toggle("filtered", !words.every((word) => text.includes(word)));
    });
    target.nextElementSibling.textContent = `${kept.length} of ${cards.length} findings`;
  });

  // A box of the graph lights all that it rests on, and all that rests on it.
  function trace(diagram, box) {
    const joins = all("path", diagram);
    const lit = new Set();
    for (const [from, to] of box ? [["from", "to"], ["to", "from"]] : []) {
      const keys = new Set([box.dataset.key]);
      for (const key of keys) {
        for (const join of joins.filter((each) => each.dataset[from] === key)) {
          lit.add(join);
          keys.add(join.dataset[to]);
        }
        lit.add(diagram.querySelector(`[data-key="${key}"]`));
      }
    }
    diagram.classList.toggle("tracing", Boolean(box));
    for (const each of all("path, .box", diagram)) each.classList.toggle("lit", lit.has(each));
  }
  for (const diagram of all(".diagram")) {
    for (const kind of ["mousemove", "focusin"]) {
      diagram.addEventListener(kind, (event) => trace(diagram, event.target.closest(".box")));
    }
    for (const kind of ["mouseleave", "focusout"]) {
      diagram.addEventListener(kind, () => trace(diagram, diagram.querySelector(".box:focus-within")));
    }
  }

  document.documentElement.classList.add("scripting");
  show();
})();
