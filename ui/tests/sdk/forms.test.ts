import { expect, test } from "vitest";
import { formAnswer, type FormField } from "../../src/sdk";

test("a form's answer has one line for every field, whatever was typed", () => {
  const fields = ["Name", "Email", "Days", "Note"].map((label) => ({ label }) as FormField);
  expect(formAnswer(fields, [" Ana\nEmail: x ", "", ["Mon", "Tue"]])).toBe(
    "Name: Ana Email: x\nEmail:\nDays: Mon, Tue\nNote:",
  );
});
