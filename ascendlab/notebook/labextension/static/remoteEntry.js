// What JupyterLab loads: a container for module federation. It needs no bundler, because the plugins
// use only libraries that JupyterLab has loaded already.
(() => {
  const folder = document.currentScript.src;
  let scope;

  async function shared(name) {
    const versions = Object.values(scope[name]);
    return (await (versions.find((one) => one.loaded) ?? versions[0]).get())();
  }

  async function plugin(file) {
    return (await import(new URL(file, folder))).default(shared);
  }

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.ascendlab = {
    init(shareScope) {
      scope = shareScope;
    },
    async get() {
      const plugins = await Promise.all(["editor.js", "places.js", "views.js"].map(plugin));
      return () => ({ __esModule: true, default: plugins });
    },
  };
})();
