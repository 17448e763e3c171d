/** The keyboard that a phone should show, by type of slot. */
export const KEYBOARDS: Record<string, "email" | "tel" | "url" | "numeric" | "decimal"> = {
  email: "email",
  phone: "tel",
  url: "url",
  integer: "numeric",
  number: "decimal",
  cpf: "numeric",
  cep: "numeric",
};
