// Filling in the pages. Whatever comes from a session goes in as text, never as markup.

/**
 * @param {string} selector
 * @param {ParentNode} root
 * @returns {HTMLElement}
 */
export function find(selector, root = document) {
  const found = root.querySelector(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return /** @type {HTMLElement} */ (found);
}

/**
 * @param {string} selector
 * @returns {HTMLInputElement} an input, or a button, which has the properties that matter here
 */
export const control = (selector) => /** @type {HTMLInputElement} */ (find(selector));

/**
 * Sets the text of elements under root. One that has it already keeps its selection.
 * @param {ParentNode} root
 * @param {Record<string, string>} texts by selector
 */
export function fill(root, texts) {
  for (const [selector, text] of Object.entries(texts)) {
    const element = find(selector, root);
    if (element.textContent !== text) element.textContent = text;
  }
}

/**
 * Gives parent a copy of a template for each item. An element stays with its key,
 * so that an update does not take the focus from it.
 * @template T
 * @param {HTMLElement} parent
 * @param {string | ((item: T) => string)} template its selector, which may depend on the item
 * @param {T[]} items
 * @param {(item: T) => string | number} keyOf
 * @param {(element: HTMLElement, item: T) => void} update
 */
export function list(parent, template, items, keyOf, update) {
  /** @param {T} item */
  const model = (item) => /** @type {HTMLTemplateElement} */ (find(typeof template === 'string' ? template : template(item))).content.children[0];
  const wanted = new Set(items.map((item) => String(keyOf(item))));
  /** @type {Map<string, HTMLElement>} */
  const kept = new Map();
  for (const child of /** @type {HTMLElement[]} */ ([...parent.children])) {
    const key = child.dataset.key ?? '';
    if (wanted.has(key)) kept.set(key, child);
    else child.remove();
  }
  let next = parent.firstElementChild;
  for (const item of items) {
    const key = String(keyOf(item));
    const element = kept.get(key) ?? /** @type {HTMLElement} */ (document.importNode(model(item), true));
    element.dataset.key = key;
    if (element === next) next = element.nextElementSibling;
    else parent.insertBefore(element, next);
    update(element, item);
  }
}

/**
 * @param {HTMLElement} parent
 * @param {Session} session
 */
export function listPorts(parent, session) {
  list(parent, '#port', session.ports, ({ port }) => port, (link, { port, host }) => {
    if (link.textContent !== `:${port}`) link.textContent = `:${port}`;
    link.title = `${host}:${port}`;
    link.setAttribute('href', `http://${host}:${port}/`);
  });
}
