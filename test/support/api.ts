/** A client of the HTTP API. With a spare connection, its verbs use that one, and a prefix that it allows. */
export function apiAt({ url, token }, spare?: string) {
  const prefix = spare ? `spare.${spare}.` : '';
  const routed = (body) => (spare && body?.type ? { ...body, connection: body.connection ?? spare } : body);

  async function request(method: string, path: string, body?, headers = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
      body: body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, text, body: text ? JSON.parse(text) : undefined };
  }

  /** Follows an operation until it has finished, or until it passes the test. */
  async function follow(operation, until = (_operation) => false) {
    let current = operation;
    while (!current.finishedAt && !until(current)) {
      const answer = await request('GET', `/v1/operations/${current.id}?wait=20&after=${current.version}`);
      if (answer.status !== 200) throw new Error(answer.text);
      current = answer.body;
    }
    return current;
  }

  /** The finished operation. A request that is refused outright has status `refused`, and the same `error`. */
  async function run(method: string, path: string, body?) {
    const answer = await request(method, `/v1/resources/${prefix}${path}`, routed(body));
    if (answer.status === 202) return follow(answer.body);
    return { status: 'refused', error: { code: answer.body.code, message: answer.body.detail } };
  }

  return {
    request,
    follow,
    run,
    /** Starts an apply, and does not wait for it. */
    begin: async (name: string, resource?) =>
      (await request('PUT', `/v1/resources/${prefix}${name}`, routed(resource))).body,
    apply: (name: string, resource?) => run('PUT', name, resource),
    plan: (name: string, resource?) => run('POST', `${name}/plan`, resource),
    import: (name: string, body) => run('POST', `${name}/import`, body),
    refresh: (name: string) => run('POST', `${name}/refresh`),
    delete: (name: string, query = '') => run('DELETE', name + query),
    rollback: (name: string, query = '', body?) => run('POST', `${name}/rollback${query}`, body),
    suspend: (name: string, query = '') => run('POST', `${name}/suspend${query}`),
    resume: (name: string) => run('POST', `${name}/resume`),
    revisions: async (name: string) => (await request('GET', `/v1/resources/${prefix}${name}/revisions`)).body.items,
    /** The resource, or undefined. */
    async get(name: string) {
      const answer = await request('GET', `/v1/resources/${prefix}${name}`);
      return answer.status === 404 ? undefined : answer.body;
    },
  };
}
