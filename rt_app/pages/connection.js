// The play page's websocket. It opens when it is needed, and tells the server that the person is still there.

const POLICY = 1008, LONGEST_PAUSE = 30_000;

function connect({ idle, token, onAnswer, onLoss }) {
  let socket = null, lastSent = Date.now(), isActive = false;

  function open() {
    const opened = new WebSocket(new URL("play", location.href.replace(/^http/, "ws")));
    opened.onmessage = (event) => {
      const answer = JSON.parse(event.data);
      if (!answer.data.awaited) document.body.ariaBusy = null;
      onAnswer(answer);
    };
    opened.onclose = ({ code, reason }) => {
      if (opened !== socket) return;
      const wasBusy = Boolean(document.body.ariaBusy);
      socket = document.body.ariaBusy = null;
      if (code === POLICY && !wasBusy) onAnswer({ type: "expired" });
      else if (wasBusy || token()) onLoss(reason);
    };
    return opened;
  }

  function post(request) {
    const message = JSON.stringify({ ...request, token: token() }), carrier = (socket ??= open());
    [lastSent, isActive] = [Date.now(), false];
    if (carrier.readyState === WebSocket.OPEN) carrier.send(message);
    else carrier.addEventListener("open", () => carrier.send(message));
  }

  for (const type of ["pointermove", "pointerdown", "keydown", "input", "wheel"]) {
    addEventListener(type, () => (isActive = true), { capture: true, passive: true });
  }
  setInterval(() => {
    if (!token() || document.body.ariaBusy) return;
    if (isActive) post({ type: "stay" });
    else if (!socket && Date.now() - lastSent > idle * 1000) onAnswer({ type: "expired" });
  }, Math.min(idle * 250, LONGEST_PAUSE));
  addEventListener("pagehide", () => {
    socket?.close();
    socket = document.body.ariaBusy = null;
  });

  // One request at a time, so that an impatient click buys nothing. It says whether this one was sent.
  return (request) => {
    if (document.body.ariaBusy) return false;
    document.body.ariaBusy = true;
    post(request);
    return true;
  };
}
