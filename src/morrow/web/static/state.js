// What all views share: the address, the known projects, and word that something changed.

export const known = { projects: [], current: "", waiting: 0 };
export const changes = new EventTarget();

export const announceChange = () => changes.dispatchEvent(new Event("change"));
export const projectTitle = (key) => known.projects.find((project) => project.key === key)?.title ?? key;

export function currentRoute() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { name: path || "inbox", params: Object.fromEntries(new URLSearchParams(query)) };
}

export function href(name, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return `#/${name}${query && `?${query}`}`;
}

/** This view's address with some parameters changed. */
export function hrefWith(changed) {
  const { name, params } = currentRoute();
  return href(name, { ...params, ...changed });
}

/** `load`, then `show` its result, unless a later call has started meanwhile. */
export function latestOnly(load, show) {
  let turn = 0;
  return async () => {
    const mine = ++turn;
    const result = await load();
    if (mine === turn) show(result);
  };
}
