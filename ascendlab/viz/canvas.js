// Shows the picture that Python drew, and tells Python about clicks, keys and the page's theme.
const KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End", "PageUp", "PageDown", "+", "=", "-", "w"];
const PATIENCE_MS = 1000;

// Light text means a dark page, whichever notebook this is.
function isDark(element) {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g) ?? [0, 0, 0];
  return 0.3 * red + 0.6 * green + 0.1 * blue > 140;
}

function render({ model, el }) {
  el.innerHTML = `<div class="ascendlab-canvas tex2jax_ignore mathjax_ignore">
    <div class="picture"><img tabindex="0" draggable="false" data-lm-suppress-shortcuts="true"><div class="keys"></div></div>
    <div class="detail" aria-live="polite"></div></div>`;
  const [root, image, keys, detail] = [".ascendlab-canvas", "img", ".keys", ".detail"].map((s) => el.querySelector(s));

  function show() {
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(new Blob([model.get("png")], { type: "image/png" }));
    image.alt = model.get("summary");
    image.parentElement.style.width = `${model.get("width")}px`;
    keys.textContent = model.get("keys_help");
    detail.innerHTML = model.get("detail");
    root.classList.toggle("beside", model.get("beside"));
  }

  function reportTheme() {
    if (!root.isConnected || isDark(root) === model.get("dark")) return;
    model.set("dark", isDark(root));
    model.save_changes();
  }

  // A key that is held down must not queue up more redraws than Python can do.
  let busyUntil = 0;
  const done = () => (busyUntil = 0);
  image.addEventListener("keydown", (event) => {
    if (!KEYS.includes(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat && Date.now() < busyUntil) return;
    busyUntil = Date.now() + PATIENCE_MS;
    model.send({ key: event.key === "=" ? "+" : event.key });
  });
  image.addEventListener("click", (event) => {
    const scale = model.get("width") / image.clientWidth;
    image.focus({ preventScroll: true });
    model.send({ x: event.offsetX * scale, y: event.offsetY * scale });
  });

  model.on("change", show);
  model.on("msg:custom", done);
  show();
  // No event says that a theme's style sheet has taken effect.
  const timer = setInterval(reportTheme, 300);
  requestAnimationFrame(reportTheme);
  return () => {
    clearInterval(timer);
    URL.revokeObjectURL(image.src);
  };
}

export default { render };
