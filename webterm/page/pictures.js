// A session's pictures: the latest in the panel, and one at full size after a click.
import { fill, find, list } from './dom.js';
import { token } from './link.js';

const viewer = /** @type {HTMLDialogElement} */ (find('#viewer'));
viewer.addEventListener('click', () => viewer.close());

/** @param {ParentNode} parent */
const imageIn = (parent) => /** @type {HTMLImageElement} */ (find('img', parent));

/**
 * An image element cannot send the token, so the page fetches the picture for it.
 * @param {HTMLElement} item
 * @param {string} id the session's
 * @param {string} name
 */
async function load(item, id, name) {
  const image = imageIn(item);
  image.alt = name;
  fill(item, { span: name });
  try {
    const response = await fetch(`/session/${id}/pictures/${name}`, { method: 'POST', body: new URLSearchParams({ token: token() }) });
    image.src = URL.createObjectURL(await response.blob());
    await image.decode();
  } catch {
    find('button', item).hidden = true;
    fill(item, { span: `${name} cannot be shown` });
  }
}

/**
 * @param {string} id the session's
 * @param {string[]} names oldest first
 */
export function showPictures(id, names) {
  const parent = find('#pictures');
  for (const image of parent.querySelectorAll('img')) {
    if (!names.includes(image.alt)) URL.revokeObjectURL(image.src);
  }
  list(parent, '#picture', names.toReversed(), String, (item, name) => {
    if (imageIn(item).alt) return;
    void load(item, id, name);
    find('button', item).addEventListener('click', () => {
      Object.assign(imageIn(viewer), { src: imageIn(item).src, alt: name });
      viewer.showModal();
    });
  });
}
