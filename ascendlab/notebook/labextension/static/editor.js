// Makes JupyterLab's editor one for Ascend C, in `.asc` files and in the cells that hold C++.
import syntax from "./syntax.js";

const MIME = "text/x-ascendc";
const LOOKED_AT = 4000;
// As `split_magic` in ascendlab/jupyter.py: comments may stand above a magic.
const MAGIC = /^(?:\s|(?:#|\/\/).*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*%%(ascendc|check|writefile)\b(.*)/;
const CPP_FILE = /\.(?:asc|cpp|cc|h|hpp)["']?\s*$/i;
const SIGNS_OF_CPP = /^[ \t]*(?:#include\b|\/\/ )|__aicore__|__global__|^[^#\n]*;[ \t]*(?:\/\/.*)?$/m;
const SIGNS_OF_PYTHON = /^(?:def|import|from) /m;

// An exercise's language is known only to the kernel, and the editor must work without one.
function holdsCpp(text, didBefore) {
  const [, magic, rest] = MAGIC.exec(text) ?? [];
  if (magic === "check") return !SIGNS_OF_PYTHON.test(text) && (didBefore || SIGNS_OF_CPP.test(text));
  return magic === "ascendc" || (magic === "writefile" && CPP_FILE.test(rest));
}

export default async function (shared) {
  const { Compartment, EditorState, Prec } = await shared("@codemirror/state");
  const { lineNumbers } = await shared("@codemirror/view");
  const { LanguageSupport, StreamLanguage } = await shared("@codemirror/language");
  const { INotebookTracker } = await shared("@jupyterlab/notebook");
  const lab = await shared("@jupyterlab/codemirror");
  const language = StreamLanguage.define(syntax);
  const [asCpp, asItWas] = [[Prec.highest(language), lineNumbers()], []];

  function followText(source) {
    const compartment = new Compartment();
    const choose = (text, didBefore) => (holdsCpp(text, didBefore) ? asCpp : asItWas);
    const follow = EditorState.transactionExtender.of(({ docChanged, newDoc, startState }) => {
      const before = compartment.get(startState);
      const now = docChanged ? choose(newDoc.sliceString(0, LOOKED_AT), before === asCpp) : before;
      return now === before ? null : { effects: compartment.reconfigure(now) };
    });
    return [compartment.of(choose(source.slice(0, LOOKED_AT), false)), follow];
  }

  // A kernel's first completion takes a second, which is as long as JupyterLab waits for one.
  function warmUp({ target }, panel) {
    const kernel = panel?.sessionContext.session?.kernel;
    if (target.dataset?.language !== syntax.name || kernel?.status !== "idle" || !panel.node.contains(target)) return;
    const code = `${panel.content.activeCell.model.sharedModel.getSource()}\nA`;
    kernel.requestComplete({ code, cursor_pos: [...code].length }).catch(() => null);
  }

  function activate(app, extensions, languages, notebooks) {
    document.addEventListener("focusin", (event) => warmUp(event, notebooks.currentWidget));
    // By its name, since JupyterLab gives the extension `.asc` to PGP.
    const support = new LanguageSupport(language);
    languages.addLanguage({ name: "Ascend C", mime: MIME, filename: /\.asc$/i, support });
    app.docRegistry.addFileType({ name: "ascendc", displayName: "Ascend C", extensions: [".asc"], mimeTypes: [MIME] });
    extensions.addExtension({
      name: "ascendlab:cells",
      factory: ({ model }) =>
        model.type === "code"
          ? lab.EditorExtensionRegistry.createImmutableExtension(followText(model.sharedModel.getSource()))
          : null,
    });
  }

  const requires = [lab.IEditorExtensionRegistry, lab.IEditorLanguageRegistry, INotebookTracker];
  return { id: "ascendlab:editor", autoStart: true, requires, activate };
}
