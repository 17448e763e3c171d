import { expect, test } from "vitest";
import { fileNameIn, resolved } from "../../src/conversation/addresses";

test.each([
  ["/api/v1/files/1/a.png", "https://chat.test/api/v1/files/1/a.png"],
  ["https://shop.test/a", "https://shop.test/a"],
  ["tel:+351210000000", "tel:+351210000000"],
  ["//shop.test/a", undefined],
  ["javascript:alert(1)", undefined],
])("the address %s", (address, expected) => {
  expect(resolved(address, "https://chat.test")).toBe(expected);
});

test.each([
  ["https://shop.test/labels/R%207.pdf?key=a.b", "R 7.pdf"],
  ["https://shop.test/100%.pdf", "100%.pdf"],
  ["https://shop.test", undefined],
  ["https://shop.test/labels/7", undefined],
])("the file name in %s", (address, expected) => {
  expect(fileNameIn(address)).toBe(expected);
});
