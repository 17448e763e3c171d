import { Link, useNavigate } from "react-router";
import { toast } from "sonner";
import { client } from "../../shell/client";
import { counted, moment } from "../../shell/time";
import { about, api, FRESH, unwrap, useQuery } from "../api";
import { AskButton } from "../parts/Ask";
import { Body, Card, Facts, Loaded, Page } from "../parts/layout";
import { Paged, usePage } from "../parts/paging";
import { Only } from "../parts/roles";
import { Addresses, Conversations, type Details, nameOf, Schedules, Slots } from "./parts";

export function ContactPage({ id }: { id: string }) {
  const page = usePage(id);
  const params = { path: { id }, query: { offset: page.offset, limit: page.limit } };
  const query = useQuery("get", "/api/v1/contacts/{id}", { params }, FRESH);
  const actions = (
    <>
      <Link className="button" to="/contacts">
        All contacts
      </Link>
      {query.data && !query.error && <Rights {...query.data} />}
    </>
  );
  return (
    <Page title="Contact" actions={actions}>
      <Body>
        <Loaded query={query}>
          {(contact) => (
            <>
              <Card title={nameOf(contact)}>
                <Facts
                  facts={{
                    "Known by": contact.userId ? "User id" : "Address",
                    Since: moment(contact.createdAt),
                    "Last active": moment(contact.lastActiveAt),
                  }}
                />
                {contact.addresses.map((one) => (
                  <div key={one.id} className="buttons beside-text">
                    <Addresses {...contact} addresses={[one]} />
                    {one.proven && <Detach contact={contact.id} {...one} />}
                  </div>
                ))}
                <small>
                  <code>{contact.id}</code>
                </small>
              </Card>
              <Card title="Slots">
                <Slots {...contact} />
              </Card>
              <Card title="Schedules">
                <Schedules {...contact} />
              </Card>
              <Card title="Conversations">
                <Paged page={page} rows={contact.conversations} total={contact.conversationCount}>
                  {(rows) => <Conversations rows={rows} />}
                </Paged>
              </Card>
            </>
          )}
        </Loaded>
      </Body>
    </Page>
  );
}

function Detach({ contact, id, address }: { contact: string } & Details["addresses"][number]) {
  async function detach() {
    const params = { path: { id: contact, address: id } };
    await unwrap(api.DELETE("/api/v1/contacts/{id}/addresses/{address}", { params }));
    toast.success("The address is detached.");
  }
  return (
    <AskButton
      needs="admin"
      name="Detach"
      title={`Detach ${address}?`}
      verb="Detach"
      danger
      action={detach}
    >
      <p>
        Whoever writes from it will be a new contact, and nothing more of this one’s is sent there.
        This contact keeps its conversations, slots and schedules.
      </p>
    </AskButton>
  );
}

/** What a person may ask to have done with their data. */
function Rights({ id, conversationCount }: Details) {
  const navigate = useNavigate();
  async function erase() {
    await unwrap(api.DELETE("/api/v1/contacts/{id}", about(id)));
    toast.success("The contact is being erased.");
    await navigate("/contacts");
  }
  return (
    <Only role="admin">
      <a className="button" href={`${client.baseUrl}/api/v1/contacts/${id}/export`} download>
        Export
      </a>
      <AskButton
        needs="admin"
        name="Erase"
        title="Erase this contact?"
        verb="Erase for good"
        danger
        action={erase}
      >
        <p>
          Their addresses, slots and schedules go, and so do{" "}
          {counted(conversationCount, "conversation")} with their files, submissions and analytics
          rows. What your own systems hold is not touched.
        </p>
      </AskButton>
    </Only>
  );
}
