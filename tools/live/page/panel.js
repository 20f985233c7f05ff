// Shows what is chosen, and the alerts. The choice is the address's fragment, so that Back and a reload keep it.
const panel = (() => {
  const [body, alerts, find] = ["panel", "alerts", "find"].map(id => document.getElementById(id));
  const written = new Map();
  let shown = null;
  let takesFocus = false;

  const chosen = () => new URLSearchParams(location.hash.slice(1)).get("show") ?? "";

  function choose(name, withFocus) {
    takesFocus = withFocus;
    location.hash = new URLSearchParams({show: name});
  }

  // Changes only what differs, so that the focus and a selection stay.
  function patch(parent, wanted) {
    const fresh = [...wanted.childNodes];
    for (const extra of [...parent.childNodes].slice(fresh.length)) extra.remove();
    fresh.forEach((node, at) => {
      const old = parent.childNodes[at];
      if (!old) return parent.append(node);
      if (old.isEqualNode(node)) return;
      old.cloneNode().isEqualNode(node.cloneNode()) ? patch(old, node) : old.replaceWith(node);
    });
  }

  // The server has escaped every name and attribute in the markup.
  function write(element, markup) {
    if (written.get(element) === markup) return;
    written.set(element, markup);
    const focused = element.contains(document.activeElement) ? document.activeElement : null;
    patch(element, make("template", {innerHTML: markup}).content);
    if (!focused || focused.isConnected) return;
    const same = all("[data-choose]", element).find(one => one.dataset.choose === focused.dataset.choose);
    (same ?? body.querySelector("h2")).focus({preventScroll: true});
  }

  function show(state, name) {
    write(alerts, state.alerts);
    write(body, state.panel);
    if (shown === name) return;
    const details = body.parentNode;
    details.scrollTop = 0;
    if (shown !== null && name && details.getBoundingClientRect().top > innerHeight - 150) details.scrollIntoView();
    if (takesFocus) body.querySelector("h2").focus({preventScroll: true});
    shown = name;
  }

  document.addEventListener("click", event => {
    const name = event.target.closest("[data-choose]")?.dataset.choose;
    if (name !== undefined) choose(name, true);
  });
  document.getElementById("finder").addEventListener("submit", event => {
    event.preventDefault();
    choose(find.value.trim(), true);
    find.value = "";
  });
  document.getElementById("back").addEventListener("click", () => chosen() && history.back());

  return {show, chosen, choose};
})();
