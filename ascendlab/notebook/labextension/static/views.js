// Shows a view as its widget while the kernel has that, and otherwise as its last picture.
const VIEW = "application/vnd.ascendlab.view+json";
const WIDGET = "application/vnd.jupyter.widget-view+json";
const BEFORE_WIDGETS = -20;
const LOOK_MS = 250;

function base64(bytes) {
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(text);
}

export default async function (shared) {
  const { Panel, Widget } = await shared("@lumino/widgets");

  class ViewOutput extends Panel {
    constructor(notebook) {
      super();
      this.notebook = notebook;
      this.still = new Widget();
      this.still.addClass("ascendlab-still");
      this.image = this.still.node.appendChild(new Image());
      this.note = this.still.node.appendChild(document.createElement("div"));
      this.image.style.maxWidth = "100%";
      this.note.style.cssText = "padding:2px 12px;font-size:12px;opacity:0.7";
      this.addWidget(this.still);
      // ascendlab/viz/canvas.js sends this with each picture.
      this.node.addEventListener("ascendlab-picture", ({ detail }) => {
        this.still.hide();
        this.live?.show();
        if (detail.isChanged) this.unsaved = detail;
      });
      // No signal tells that a kernel has got or lost a widget.
      this.timer = setInterval(() => this.follow(), LOOK_MS);
      notebook.context.saveState.connect(this.keepPicture, this);
    }

    async renderModel(model) {
      this.model = model;
      this.follow();
      if (!this.still.isHidden) this.showStill();
    }

    showStill() {
      const { data, metadata } = this.model;
      this.image.src = `data:image/png;base64,${data["image/png"]}`;
      this.image.alt = data["text/plain"];
      this.image.style.width = `${metadata["image/png"]?.width}px`;
      this.note.textContent = this.live ? "" : data[VIEW].without_kernel;
      this.still.show();
    }

    keepPicture() {
      if (!this.unsaved) return;
      const [{ png, summary, width }, { data, metadata }] = [this.unsaved, this.model];
      this.unsaved = null;
      this.model.setData({
        data: { ...data, "image/png": base64(png), "text/plain": summary },
        metadata: { ...metadata, "image/png": { width } },
      });
    }

    follow() {
      if (!this.model) return;
      this.keepPicture();
      const id = this.model.data[WIDGET]?.model_id;
      const kernel = this.notebook.sessionContext.session?.kernel;
      const liveId = this.model.trusted && kernel?.status !== "dead" && kernel?.hasComm(id) ? id : undefined;
      if (liveId === this.liveId) return;
      this.liveId = liveId;
      this.live?.dispose();
      this.live = liveId && this.notebook.content.rendermime.createRenderer(WIDGET);
      this.showStill();
      if (!this.live) return;
      this.addWidget(this.live);
      this.live.hide();
      this.live.renderModel(this.model);
    }

    dispose() {
      clearInterval(this.timer);
      super.dispose();
    }
  }

  function activate(app) {
    app.docRegistry.addWidgetExtension("Notebook", {
      createNew(notebook) {
        const factory = { safe: true, mimeTypes: [VIEW], createRenderer: () => new ViewOutput(notebook) };
        notebook.content.rendermime.addFactory(factory, BEFORE_WIDGETS);
      },
    });
  }

  return { id: "ascendlab:views", autoStart: true, activate };
}
