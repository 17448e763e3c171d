import { expect, test } from "vitest";
import { usersOfSlot } from "../../src/console/flows/editing/slotUses";
import { removeStep, renameStep } from "../../src/console/flows/editing/steps";
import { optionsAt } from "../../src/console/flows/inspecting/places";
import { offeredKeys, type Path } from "../../src/console/forms/schema";
import { edit, flowOf, types } from "./fixtures";

const FORM = `
slots:
  email: {type: email, validate: {rule: "email != ''"}}
  town: {type: text}
  age: {type: integer}
  shop: {type: choice, choices_from: shops, option: {label: "{{ item.name }} in {{ town }}"}}
start: email
nodes:
  email: {type: question, slot: email, also: [town, age], next: draw}
  draw: {type: raffle, won: done, lost: done, undo: {args: {x: shop.id}}}
  done: {type: end, cards: [{title: "{{ shop.name }}"}]}
`;

test("a slot's uses are found in cards, undos and options", () => {
  expect(usersOfSlot(types, flowOf(FORM), "shop")).toEqual(["the step draw", "the step done"]);
  expect(usersOfSlot(types, flowOf(FORM), "town")).toEqual(["the step email", "the slot shop"]);
});

test("a form's slots go with it, unless something else uses them", () => {
  const { slots } = flowOf(edit(FORM, (editing) => removeStep(editing, "email")));
  expect(Object.keys(slots)).toEqual(["town", "shop"]);
});

test("a slot whose own rule names it keeps its name", () => {
  const { nodes } = flowOf(edit(FORM, (editing) => renameStep(editing, "email", "contact")));
  expect(nodes.contact?.slot).toBe("email");
});

test("a key of ours has a pick-list, and an argument of the same name has none", () => {
  const options = (...path: Path) =>
    optionsAt({ flow: flowOf(FORM), types, references: () => ["x"] }, path);
  expect(options("nodes", "draw", "undo", "tool")).toEqual(["x"]);
  expect(options("slots", "email", "validate", 0, "http", "connection")).toEqual(["x"]);
  expect(options("nodes", "draw", "undo", "args", "tool")).toBeUndefined();
});

test("a key is not offered beside its rival, unless a file has both", () => {
  const properties = {
    at: { "x-instead-of": "after" },
    after: { "x-instead-of": "at" },
    zone: { "x-goes-with": "at" },
  };
  const offered = [{}, { at: {} }, { at: {}, after: "2h" }].map((set) =>
    offeredKeys({ properties }, set).join(),
  );
  expect(offered).toEqual(["at,after", "at,zone", "at,after,zone"]);
});
