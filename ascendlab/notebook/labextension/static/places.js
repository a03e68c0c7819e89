// A click on a line that a finding quotes selects that line in its cell.
async function goTo(notebook, { cell: id, number, line }) {
  // A cell keeps its id when it is run again. An earlier cell of Python is known only by its number.
  const cell = notebook.widgets.find(({ model }) => (id ? model.id === id : model.executionCount === Number(number)));
  if (!cell) return;
  notebook.activeCellIndex = notebook.widgets.indexOf(cell);
  notebook.deselectAll();
  cell.inputHidden = false;
  await notebook.scrollToCell(cell);
  await cell.ready;
  notebook.mode = "edit";
  const view = cell.editor.editor;
  const { from, to } = view.state.doc.line(Math.min(Number(line), view.state.doc.lines));
  view.focus();
  view.dispatch({ selection: { anchor: to, head: from }, scrollIntoView: true });
  // A long cell draws only the lines that are in view, so the line can be centred only now.
  requestAnimationFrame(() => {
    const { node } = view.domAtPos(from);
    (node.closest ? node : node.parentElement).scrollIntoView({ block: "center", inline: "nearest" });
  });
}

export default async function (shared) {
  const { INotebookTracker } = await shared("@jupyterlab/notebook");

  function activate(_app, notebooks) {
    function follow(event) {
      const link = event.target.closest?.("a.ascendlab-place[data-line]");
      const panel = link && (notebooks.find((one) => one.node.contains(link)) ?? notebooks.currentWidget);
      if (!panel) return;
      event.preventDefault();
      event.stopPropagation();
      // Dragging across a line, to copy it, ends in a click too.
      if (!link.contains(getSelection().focusNode) || getSelection().isCollapsed) goTo(panel.content, link.dataset);
    }
    document.addEventListener("click", follow, true);
  }

  return { id: "ascendlab:places", autoStart: true, requires: [INotebookTracker], activate };
}
