// Ascend C for CodeMirror. A grammar of C++ would stumble on `__aicore__`, `<<<>>>` and a cell's magic.
const words = (text) => new Set(text.split(/\s+/));
const KEYWORDS = words(`alignas alignof auto break case catch class const const_cast constexpr continue decltype default
  delete do dynamic_cast else enum explicit extern false final for friend goto if inline mutable namespace new noexcept
  nullptr operator override private protected public reinterpret_cast return sizeof static static_assert static_cast
  struct switch template this throw true try typedef typename union using virtual volatile while`);
const TYPES = words("bool char double float half int long short signed unsigned void GM_ADDR dim3");
const VECTOR_TYPES =
  /^(?:vector_(?:bool|float|half|(?:load|store)_unalign)|(?:u?(?:char|short|int|long|longlong)|float|half)[1-4])$/;
const BUILT_INS = words("threadIdx blockIdx blockDim gridDim warpSize block_idx block_num");
const CONTROLS = words("if for while");
const MAGIC = /^\s*%%\w+.*/;

function comment(stream, state) {
  state.inComment = !stream.match(/^.*?\*\//);
  if (state.inComment) stream.skipToEnd();
  return "comment";
}

function word(stream, state, name) {
  state.afterControl = CONTROLS.has(name) || (state.afterControl && name === "constexpr");
  state.awaitsBody = name === "else";
  if (KEYWORDS.has(name)) return "keyword";
  if (/^__\w+__$/.test(name) || BUILT_INS.has(name)) return "atom";
  if (TYPES.has(name) || name.endsWith("_t") || VECTOR_TYPES.test(name)) return "builtin";
  return stream.match(/^(?:<[\w:, ]*>)?\s*\(|^<<</, false) ? "def" : "variable";
}

function bracket(stream, state, mark) {
  if ("([{".includes(mark)) {
    const aligned = !stream.match(/^\s*(?:$|\/\/)/, false) && stream.column() + 1;
    state.open = { outer: state.open, indent: state.indent, aligned, isControl: state.afterControl };
  } else if (state.open) {
    // A body is indented from the line on which its head began.
    state.indent = state.open.indent;
    state.awaitsBody = state.open.isControl;
    state.open = state.open.outer;
  }
  state.afterControl = false;
  return "bracket";
}

// Every token gets a type, or else JupyterLab would offer all of the cell's words as completions.
function token(stream, state) {
  if (stream.sol()) state.indent = stream.indentation();
  if (state.inComment || stream.match("/*")) return comment(stream, state);
  if (stream.sol() && stream.match(MAGIC)) return "meta";
  if (stream.sol() && stream.match(/^\s*#\s*(?:include\s*<.*?>|\w*)/)) return "meta";
  if (stream.eatSpace()) return null;
  if (stream.match(/^\/\/.*/)) return "comment";
  state.awaitsBody = false;
  if (stream.match(/^(["'])(?:\\.|(?!\1).)*\1?/)) return "string";
  if (stream.match(/^\.?\d(?:[eEpP][+-]|[\w.'])*/)) return "number";
  const name = stream.match(/^[\p{L}_][\p{L}\w]*/u);
  if (name) return word(stream, state, name[0]);
  const mark = stream.next();
  if ("()[]{}".includes(mark)) return bracket(stream, state, mark);
  return "+-*/%=!&|^~?".includes(mark) ? "operator" : "punctuation";
}

function indent({ open, inComment, awaitsBody, indent: previous }, text, { unit }) {
  if (inComment) return null;
  if (awaitsBody) return previous + (text.startsWith("{") ? 0 : unit);
  if (!open) return 0;
  if (/^(?:[)\]}]|(?:public|private|protected)\s*:)/.test(text)) return open.indent;
  return open.aligned || open.indent + unit;
}

export default {
  name: "ascendc",
  startState: () => ({ open: null, indent: 0, inComment: false, afterControl: false, awaitsBody: false }),
  token,
  indent,
  languageData: {
    commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
    indentOnInput: /^\s*(?:[{}]|(?:public|private|protected):)$/,
  },
};
