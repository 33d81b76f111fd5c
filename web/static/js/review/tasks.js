// The three kinds of review. Each says which pictures it shows, in which words, and what a verdict stores.

import { counted, number, presenceText } from "../format.js";

const { q = "", from = q, sort = "", loose = "", check, teach } = Object.fromEntries(new URLSearchParams(location.search));

const within = from && ` within “${from}”`;
const idsOf = (cards) => cards.map(({ id }) => id);
const counts = (cards, count) => cards.map(({ id }) => ({ id, count }));
const correct = (corrections, overwrite) => ["POST", "/api/corrections", { corrections, overwrite }];
const checked = (cards) => ["POST", "/api/checks", { ids: idsOf(cards) }];
const countOf = (key) => (/^\d$/.test(key) ? Number(key) : { p: 1, n: 0 }[key]);

// `accept(marked, others, source)` and `key(key)(card)` give requests for `change`.

const unsure = {
  parameters: { q, loose, unsure: 1 },
  batch: 24,
  heading: (left) => counted(left, "unsure picture") + within,
  look: ({ picture }) => ({ spots: picture.candidates.toSorted((a, b) => b.score - a.score), layer: "candidates" }),
  verdict: (_, marked) => (marked ? "People" : "Nobody"),
  button: (marked, others) => `Accept ${number(marked)} with people, ${number(others)} without`,
  // A count may have been typed since, in the viewer or in another tab.
  accept: (marked, others) => [correct([...counts(marked, 1), ...counts(others, 0)], false)],
  key: (key) => countOf(key) !== undefined && ((card) => [correct(counts([card], countOf(key)), true)]),
};

const checking = {
  parameters: { q, sort, loose, unchecked: 1 },
  batch: 24,
  heading: (left) => `${counted(left, "picture")} left to check${within}`,
  look: () => ({ spots: [], layer: "people" }),
  verdict: ({ picture }, marked) => (marked ? "Leave for later" : picture.presence === "unsure" ? "Unsure" : presenceText(picture)),
  button: (_, others) => `Mark ${number(others)} as checked`,
  accept: (_, others) => [checked(others)],
  key: (key) => {
    if (key === "c") return (card) => [checked([card])];
    return key !== "p" && countOf(key) !== undefined && ((card) => [correct(counts([card], countOf(key)), true), checked([card])]);
  },
};

const teaching = {
  parameters: { least_sure: teach },
  batch: 12,
  heading: () => `Which of these are “${teach}”?`,
  look: ({ picture, matched }) => {
    const spots = picture.people.filter(({ id }) => matched.includes(id));
    return { spots, layer: spots.length > 0 && "people" };
  },
  verdict: (_, marked) => (marked ? "Yes" : "No"),
  button: (marked, others) => `Answer ${number(marked)} yes, ${number(others)} no`,
  accept: (marked, others, source) => [
    ["POST", "/api/categories", { name: teach, yes: { ...source, ids: idsOf(marked) }, no: { ...source, ids: idsOf(others) } }],
  ],
  key: () => null,
  marks: { y: true, n: false },
};

export const task = teach ? teaching : check ? checking : unsure;
