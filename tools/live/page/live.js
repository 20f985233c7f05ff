// Asks for the run's state, again and again. The run never waits for this: a slow page just sees fewer frames.
(async () => {
  const known = {version: 0, drawing: 0, question: null};
  let interruption = new AbortController();
  let wake = () => {};
  const sleep = ms => new Promise(resolve => setTimeout(wake = resolve, ms));
  addEventListener("hashchange", () => {
    interruption.abort();
    wake();
  });
  addEventListener("order", () => wake());

  const question = () => new URLSearchParams([["chosen", panel.chosen()], ...growingCharts.wanted().map(name => ["chart", name])]);

  // The server holds the request for a moment, unless there is news.
  async function update() {
    const asked = question();
    const after = String(asked) === known.question ? known.version : 0;
    interruption = new AbortController();
    const reply = await fetch(`state?${asked}&after=${after}&drawing=${known.drawing}`, {signal: interruption.signal});
    if (!reply.ok) return sleep(500);
    const state = await reply.json();
    const start = performance.now();
    // At full speed, whatever the page draws takes processor time from the run.
    state.isSparing = state.state === "running" && (!state.speed || Boolean(state.pauseAt));
    controls.show(state);
    if (state.version > after || state.figure) {
      graph.show(state);
      panel.show(state, asked.get("chosen"));
      growingCharts.show(state);
    }
    Object.assign(known, {version: state.version, drawing: state.drawing, question: String(asked)});
    await sleep(Math.max(state.isSparing && after > 0 ? 300 : 60, 4 * (performance.now() - start)));
  }

  for (;;) {
    // A tab that is hidden gets no animation frame, and so asks for nothing.
    await new Promise(requestAnimationFrame);
    try {
      await update();
    } catch (error) {
      if (error.name === "AbortError") continue;
      if (error.name !== "TypeError") throw error;
      controls.showLost();
      await sleep(2000);
    }
  }
})();
