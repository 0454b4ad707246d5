// Addresses of the console's own pages.

import { query } from "./api.js";
import { h } from "./dom.js";

export const pageLink = (page, parameters) => `#/${page}?${query(parameters)}`;

export const answerLink = (id, review) => pageLink("answer", { id, review });

export const candidateLink = (speaker) =>
  speaker == null ? null : h("a", { class: "wraps", href: pageLink("candidate", { speaker }) }, speaker);

export const nextPage = (page, parameters, cursor) =>
  cursor && h("a", { class: "more", href: pageLink(page, { ...parameters, cursor }) }, "Next page");

// A filter form's action: it opens the page again with the form's values.
export const filterBy = (page) => (data) => {
  location.hash = pageLink(page, Object.fromEntries([...data].map(([name, value]) => [name, value.trim()])));
};
