// Shows the picture that Python drew, and tells Python about the pointer, the keys and the page's theme.
const KEYS = "ArrowLeft ArrowRight ArrowUp ArrowDown Home End PageUp PageDown + = - w f".split(" ");
const PATIENCE_MS = 1000;
const SCROLLING_MS = 400;
const WHEEL_NOTCH = 90;
const LEAST_DRAG = 4;

// Light text means a dark page, whichever notebook this is.
function isDark(element) {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g) ?? [0, 0, 0];
  return 0.3 * red + 0.6 * green + 0.1 * blue > 140;
}

// One request is with Python at a time. Those that come meanwhile are merged, so that nothing lags behind.
function requests(model, onAnswer) {
  const waiting = [];
  let timer = null;
  function next() {
    clearTimeout(timer);
    timer = waiting.length ? setTimeout(next, PATIENCE_MS) : null;
    if (timer) model.send(waiting.shift());
  }
  model.on("msg:custom", (answer) => {
    onAnswer(answer);
    next();
  });
  return (request, mayMerge = true) => {
    const last = waiting.at(-1);
    if (mayMerge && last?.kind === request.kind) request.by += waiting.pop().by;
    waiting.push(request);
    if (!timer) next();
  };
}

function followPointer({ model, image, tip, ask, signal }) {
  let [pressedAt, isDragging, turned, scrolledAt] = [null, false, 0, -Infinity];
  const place = (event) => {
    const scale = model.get("width") / image.clientWidth;
    return { x: event.offsetX * scale, y: event.offsetY * scale };
  };
  const isOnAxis = ({ x, y }) => {
    const [left, top, right, bottom] = model.get("axis");
    return x >= left && x <= right && y >= top && y <= bottom;
  };

  image.addEventListener("pointerdown", (event) => {
    isDragging = false;
    pressedAt = event.button === 0 && isOnAxis(place(event)) ? place(event).x : null;
    if (pressedAt !== null) image.setPointerCapture(event.pointerId);
  });
  image.addEventListener("pointermove", (event) => {
    const at = place(event);
    isDragging ||= pressedAt !== null && Math.abs(at.x - pressedAt) >= LEAST_DRAG;
    if (isDragging && pressedAt !== null) {
      ask({ kind: "drag", by: at.x - pressedAt });
      pressedAt = at.x;
    } else if (isOnAxis(at)) {
      ask({ kind: "hover", by: 0, ...at });
    }
    image.classList.toggle("zoomed", isOnAxis(at) && model.get("is_zoomed"));
    tip.classList.toggle("pointed", isOnAxis(at) && pressedAt === null);
    tip.style.left = `${Math.max(0, Math.min(event.offsetX + 12, image.clientWidth - 380))}px`;
    tip.style.top = `${event.offsetY + 18}px`;
  });
  image.addEventListener("lostpointercapture", () => {
    pressedAt = null;
  });
  image.addEventListener("pointerleave", () => tip.classList.remove("pointed"));
  image.addEventListener("click", (event) => {
    image.focus({ preventScroll: true });
    if (!isDragging) ask({ kind: "click", ...place(event) }, false);
  });

  // A page that is being scrolled must not stop when a picture passes under the pointer.
  const noteScrolling = (event) => {
    if (!event.defaultPrevented) scrolledAt = event.timeStamp;
  };
  window.addEventListener("wheel", noteScrolling, { signal, passive: true });
  function zoom(event) {
    const isFullyOut = event.deltaY > 0 && !model.get("is_zoomed") && !event.ctrlKey;
    if (!isOnAxis(place(event)) || isFullyOut || event.timeStamp - scrolledAt < SCROLLING_MS) return;
    event.preventDefault();
    tip.classList.remove("pointed");
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) return ask({ kind: "drag", by: -event.deltaX });
    turned -= event.deltaY * (event.deltaMode ? WHEEL_NOTCH : 1);
    if (Math.abs(turned) < WHEEL_NOTCH) return;
    ask({ kind: "wheel", by: Math.sign(turned), ...place(event) });
    turned = 0;
  }
  image.addEventListener("wheel", zoom, { passive: false });
}

function render({ model, el }) {
  el.innerHTML = `<div class="ascendlab-canvas tex2jax_ignore mathjax_ignore">
    <div class="refusal" role="alert"></div>
    <div class="picture"><img tabindex="0" draggable="false" data-lm-suppress-shortcuts="true">
      <div class="tip" role="tooltip"></div><div class="keys"></div></div>
    <div class="detail" aria-live="polite"></div></div>`;
  const parts = [".ascendlab-canvas", ".refusal", "img", ".tip", ".keys", ".detail"];
  const [root, refusal, image, tip, keys, detail] = parts.map((part) => el.querySelector(part));
  const ending = new AbortController();
  const ask = requests(model, (answer) => {
    tip.innerHTML = answer.tip;
  });
  let [shown, announced] = [];

  function show() {
    if (shown !== model.get("png")) {
      URL.revokeObjectURL(image.src);
      shown = model.get("png");
      image.src = URL.createObjectURL(new Blob([shown], { type: "image/png" }));
    }
    image.alt = model.get("summary");
    image.parentElement.style.width = `${model.get("width")}px`;
    keys.textContent = model.get("keys_help");
    refusal.innerHTML = model.get("refusal");
    detail.innerHTML = model.get("detail");
    root.classList.toggle("beside", model.get("beside"));
    announce();
  }

  // ascendlab's JupyterLab extension keeps the picture in the notebook.
  function announce() {
    if (announced === shown || !root.isConnected) return;
    const png = new Uint8Array(shown.buffer, shown.byteOffset, shown.byteLength);
    const detail = { png, summary: image.alt, width: model.get("width"), isChanged: model.get("is_changed") };
    root.dispatchEvent(new CustomEvent("ascendlab-picture", { detail, bubbles: true }));
    announced = shown;
  }

  function look() {
    announce();
    if (!root.isConnected || isDark(root) === model.get("dark")) return;
    model.set("dark", isDark(root));
    model.save_changes();
  }

  image.addEventListener("keydown", (event) => {
    if (!KEYS.includes(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    ask({ kind: "key", by: 0, key: event.key === "=" ? "+" : event.key }, event.repeat);
  });
  followPointer({ model, image, tip, ask, signal: ending.signal });
  model.on("change", show);
  show();
  // No event says that a theme's style sheet has taken effect.
  const timer = setInterval(look, 300);
  requestAnimationFrame(look);
  return () => {
    clearInterval(timer);
    ending.abort();
    URL.revokeObjectURL(image.src);
  };
}

export default { render };
