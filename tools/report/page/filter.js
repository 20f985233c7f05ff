// Shortens long listings, and reads what is typed into the filter.
const filtering = (() => {
  // "lean: a=1, b=2" has the parts "lean", "a=1" and "b=2".
  const partsOf = label => label.toLowerCase().split(/(?:, |: )(?=[^\s=,]+=)/);
  const labels = new Set(all("#scenario option, td.label").map(one => one.textContent));
  const knownParts = [...new Set([...labels].flatMap(partsOf))].filter(Boolean).sort((a, b) => b.length - a.length);

  // An item passes if it has any of the names, and for each parameter any of its values.
  function parse(typed) {
    const values = new Map();
    const names = [];
    let rest = typed.toLowerCase().replace(/\s*=\s*/g, "=");
    while ((rest = rest.replace(/^[\s,;:]+/, ""))) {
      const part = knownParts.find(one => rest.startsWith(one) && /^$|^[\s,;:]/.test(rest.slice(one.length)));
      const word = part ?? rest.match(/^[^\s,;]+/)[0];
      const key = word.includes("=") ? word.split("=")[0] : "";
      // One that is still being typed is neither.
      if (key && !part && knownParts.some(one => one.startsWith(rest))) break;
      part || key ? values.set(key, [...values.get(key) ?? [], word]) : names.push(word);
      rest = rest.slice(word.length);
    }
    return {
      hasName: name => !names.length || names.some(one => name.includes(one) || name.replace(/\[\d+]/g, "[*]").includes(one)),
      hasScenario: label => [...values.values()].every(some => partsOf(label).some(part => some.includes(part))),
    };
  }

  // Shows the first few items that pass a filter, and more on request. Gives the function that takes a new filter.
  function shorten(listing) {
    const items = [...listing.querySelector(".items").children];
    const names = items.map(item => (item.querySelector("th, b") ?? item).textContent.toLowerCase());
    const scenarios = items.map(item => item.querySelector("td.label")?.textContent);
    const few = listing.matches(".lines") ? 4 : listing.matches(".cards") ? 6 : 12;
    const filtered = listing.closest("main") && !listing.closest("#effects, #repeat");
    const more = add(listing, "button", {type: "button"});
    const none = add(listing, "p", {className: "note", textContent: "Nothing here matches the filter."});
    listing.append(...all(".left-out", listing));
    listing.classList.add("shortened");
    let limit;
    let matches;
    function show() {
      const count = matches.filter(Boolean).length;
      const shown = count <= 1.5 * limit ? count : limit;
      let seen = 0;
      items.forEach((item, at) => { item.hidden = !matches[at] || ++seen > shown; });
      more.hidden = shown === count;
      more.textContent = `Show more (${shown} of ${count.toLocaleString("en")} are shown)`;
      none.hidden = count > 0 || items.length === 0;
    }
    more.addEventListener("click", () => {
      limit *= 4;
      show();
    });
    return ({hasName, hasScenario}) => {
      limit = few;
      matches = names.map((name, at) => !filtered || (hasName(name) && (!scenarios[at] || hasScenario(scenarios[at]))));
      show();
    };
  }

  return {parse, shorten};
})();
