import { describe, expect, test } from "vitest";
import { scanSecrets } from "../../src/guards/secrets/index.js";
import { fakeToken, noise } from "../support/tokens.js";

const base64 = (text) => Buffer.from(text).toString("base64");
const HEX = "0123456789abcdef";
const uuid = (seed) => noise(32, seed, HEX).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

/** `§` is where the value goes. */
const PLACES = [
  "DB_PASSWORD=§",
  "export PGPASSWORD='§'",
  "MYSQL_PWD=§ mysql -h db",
  "SMTP_PASS = §",
  "REDIS_AUTH=§",
  "ADMIN_PW=§",
  "AZURE_DEVOPS_PAT=§",
  "SECRET_KEY_BASE=§",
  "MAILGUN_KEY=§",
  "ENV DEPLOY_TOKEN §",
  '$env:Api_Key = "§"',
  "spring.datasource.password=§",
  "DB\\_PASSWORD=§",
  'const dbPassword = "§";',
  'apiKey := "§"',
  "'client_secret' => '§',",
  'os.environ["SERVICE_TOKEN"] = "§"',
  "define('DB_PASSWORD', '§');",
  'source.setPassword("§");',
  '{"refresh_token":"§","expires_in":3600}',
  '"{\\"password\\": \\"§\\"}"',
  "<password>§</password>",
  '<add key="PaymentApiKey" value="§" />',
  "- name: DB_PASSWORD\n  value: §",
  'variable "db_password" {\n  default = "§"\n}',
  "password: >-\n  §",
  "users:\n- name: ci\n  user:\n    token: §",
  "    client-key-data: §",
  "Server=tcp:db.internal,1433;User ID=sa;Password=§;Encrypt=true",
  "Driver={ODBC};Uid=app;Pwd=§;",
  "DefaultEndpointsProtocol=https;AccountName=logs;AccountKey=§==;EndpointSuffix=core.windows.net",
  "Endpoint=sb://bus.internal/;SharedAccessKeyName=Root;SharedAccessKey=§=",
  "host=db user=app password=§ sslmode=require",
  "jdbc:postgresql://db.internal/app?user=app&password=§&ssl=true",
  "app:§@tcp(db.internal:3306)/app",
  "jdbc:oracle:thin:app/§@db.internal:1521/orcl",
  "db.internal:5432:app:deploy:§",
  "amqps://app:ab/§@mq.internal/vhost",
  "git clone https://§@git.internal/a/b.git",
  "Authorization: Bearer §",
  "authorization: token §",
  'curl -H "Proxy-Authorization: Bearer §" https://api.internal',
  "curl -H 'x-api-key: §'",
  "PRIVATE-TOKEN: §",
  "Ocp-Apim-Subscription-Key: §",
  "X-Honeycomb-Key: §",
  "Cookie: theme=dark; sid=§",
  "Set-Cookie: JSESSIONID=§; Path=/",
  "curl -u deploy:§ https://ci.internal",
  'curl --user "ana@example.com:§" https://ci.internal',
  "curl -u §: https://api.internal",
  "mysql -u root -p§ app",
  "docker login -u ci -p § registry.internal",
  "echo § | docker login -u ci --password-stdin",
  "sshpass -p '§' ssh box",
  "redis-cli -h cache -a §",
  "helm repo add x --password §",
  "deploy --api-key=§",
  "gh secret set DEPLOY_TOKEN --body §",
  "kubectl create secret generic db --from-literal=password=§",
  "machine git.internal login ana password §",
  "requirepass §",
  "CREATE USER app IDENTIFIED BY '§';",
  "ALTER ROLE app WITH PASSWORD '§';",
  "https://logs.blob.core.windows.net/a/b?sv=2024-11-04&sp=r&sig=§%3D",
  "https://b.s3.amazonaws.com/a?X-Amz-Expires=900&X-Amz-Signature=§",
  "https://cdn.internal/a.zip?Expires=1767225600&Signature=§&Key-Pair-Id=K2",
  "[report](https://bi.internal/embed?access_token=§)",
  "https://app.azurewebsites.net/api/run?code=§",
  "https://discord.com/api/webhooks/112233445566778899/§",
  "https://acme.webhook.office.com/webhookb2/a@b/IncomingWebhook/§/c",
  "https://chat.internal/hooks/§",
  "https://api.telegram.org/bot7012345678:§/sendMessage",
  "https://chat.googleapis.com/v1/spaces/A/messages?token=§",
  "- **Password:** `§`",
  "**API key**: §",
  "The password for the staging database is §.",
  "Use the token `§` for now.",
  "Admin token (read-only): §",
  "| Grafana password | `§` |",
  "| Host | Password |\n| --- | --- |\n| a | none |\n| b | § |",
  "Token:\n\n```\n§\n```",
  "password = “§”",
  "Mot de passe\u00a0: «\u00a0§\u00a0»",
  '{"name":"DB_PASSWORD","value":"§"}',
  'const key = process.env.API_KEY ?? "§";',
  "curl -fsSLu deploy:§ https://ci.internal",
  "curl -b 'sid=§' https://ci.internal",
  "http -a deploy:§ ci.internal",
  "smbclient -U ana%§ //files/share",
  "htpasswd -bc .htpasswd ana §",
  'ConvertTo-SecureString "§" -AsPlainText -Force',
  "vault login §",
  "echo '§' | sudo -S reboot",
  "echo § | gh auth login --with-token",
  'requests.get(url, auth=("deploy", "§"))',
  "**Login:** `admin` / `§`",
  "## Staging API key\n\n§",
  "### Password\n```\n§\n```",
  "kind: Secret\nmetadata:\n  name: db\nstringData:\n  user: app\n  url: §",
  "Passwort: §",
  "Le mot de passe est §",
  "Пароль: §",
  "数据库密码：§。",
];

describe.each(PLACES)("%j", (place) => {
  test("holds a secret, on the value's line", () => {
    const line = place.slice(0, place.indexOf("§")).split("\n").length + 2;
    for (const value of [noise(24, 1), noise(44, 2), noise(32, 3, HEX), uuid(4)]) {
      const text = `# Notes\n\n${place.replace("§", value)}\n`;
      expect(
        scanSecrets(text).map((finding) => finding.line),
        value,
      ).toEqual([line]);
      expect(scanSecrets(text, "team")).toEqual([]);
    }
  });

  test("may hold a placeholder", () => {
    const placeholders = [
      `$\{DB_PASSWORD}`,
      "$DEPLOY_TOKEN_V2",
      "<your-token>",
      "{{secrets.k8s}}",
      "x".repeat(32),
      "changeme123",
    ];
    for (const value of [...placeholders, "YOUR_API_KEY_HERE", "your-oauth2-token", `${noise(12)}...`, "REDACTED"])
      expect(scanSecrets(place.replace("§", value)), value).toEqual([]);
  });
});

test.each([
  ["base 62", 12, undefined, 0.95],
  ["base 62", 16, undefined, 0.98],
  ["base 62", 32, undefined, 0.995],
  ["hexadecimal", 32, HEX, 0.995],
  ["small letters and digits", 20, "abcdefghijklmnopqrstuvwxyz0123456789", 0.97],
  ["capitals and digits", 20, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 0.97],
  ["base64", 40, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 0.99],
  ["a password manager's", 20, "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnpqrstuvwxyz23456789!#$%&*()-_=+?@^", 0.97],
])("%s of %i characters is nearly always found", (_, length, alphabet, share) => {
  const found = Array.from(
    { length: 500 },
    (_, seed) => scanSecrets(`DB_PASSWORD=${noise(length, seed, alphabet)}`).length,
  );
  expect(found.filter(Boolean).length / found.length).toBeGreaterThanOrEqual(share);
});

test.each([
  `Authorization: Basic ${base64(["deploy", "hunter2"].join(":"))}`,
  `{"auths":{"registry.internal":{"auth":"${base64(`ci:${noise(20)}`)}"}}}`,
  `  .dockerconfigjson: ${base64(JSON.stringify({ auths: { a: { password: noise(20) } } }))}`,
  `data:\n  password: ${base64(noise(15))}`,
  `password = ${["Winter", "2031", "!"].join("")}`,
  `API_TOKEN=acme_production_readonly_${noise(20)}`,
])("%j is a secret", (text) => {
  expect(scanSecrets(text)).toHaveLength(1);
});

describe.each([
  "DB_PASSWORD=§",
  "export PGPASSWORD='§'",
  "PGPASSWORD=§ psql -h db",
  "SMTP_PASS=§",
  "DB_PASSWORD_PROD=§",
  "password = §",
  "  password: §\r\n  port: 5432",
  "spring.datasource.password=§",
  'const dbPassword = "§";',
  '{"user":"ana","password":"§"}',
  "'passwd' => '§',",
  "define('DB_PASSWORD', '§');",
  'source.setPassword("§");',
  'os.environ["DB_PASSWORD"] = "§"',
  "- name: DB_PASSWORD\n  value: §",
  "Server=db;User ID=sa;Password=§;Encrypt=true",
  "host=db user=app password=§ sslmode=require",
  "helm repo add x --password=§",
  "ALTER ROLE app WITH PASSWORD '§';",
  "- **Password:** `§`",
  "Admin password: § (rotate it monthly)",
  "Set `DB_PASSWORD=§` first.",
  "The password for the staging database is `§`.",
  "Passphrase: §",
  "Server=db;User ID=sa;Password=§;",
  'password: str = "§"',
  "mysql -u app -p§ shop",
  "sshpass -p § ssh db",
  "curl -s -u ana:§ https://ci.internal/job",
  "Пароль: §",
])("what is assigned in %j", (place) => {
  test("is a password, however plain", () => {
    for (const value of [
      "lanternwalrusmeadowcopper",
      "sunshine",
      "hunter2",
      "48151623",
      "lantern-walrus-meadow",
      "Autumn2031",
      "Winter-Is-Coming",
      "ñandúveloz",
    ])
      expect(scanSecrets(place.replace("§", value)), value).toHaveLength(1);
  });

  test("may be a placeholder or a throwaway", () => {
    const values = [
      "postgres",
      "changeme",
      "test1234",
      "mysecretpassword",
      "your-db-password",
      "<password>",
      "$PW",
      "********",
    ];
    for (const value of [...values, "REDACTED", "DB_PASSWORD", "op://prod/db/password", "false", "from-vault"])
      expect(scanSecrets(place.replace("§", value)), value).toEqual([]);
  });
});

test.each([
  'passphrase = "correct horse battery staple"',
  "The wifi password is lanternwalrusmeadow.",
  "<password>sunshine</password>",
  "<password>hunter22</password>",
  "password: blue_moon_rising",
  "DB_PASSWORD=enchanted",
  "DB_PASSWORD=_under2031",
  "DB_PASSWORD=солнышко",
  "helm repo add x --password sunshine",
  "mysql --password lanternwalrusmeadow app",
  "| Grafana password | hunter22 |",
  "| User | Password |\n| --- | --- |\n| ana | lanternwalrusmeadow |",
])("%j is a password", (text) => {
  expect(scanSecrets(text)).toHaveLength(1);
});

test.each([
  "Password: ask Ana",
  "Password: stored in 1Password",
  "Password: 1Password",
  "password: required",
  "The password is wrong.",
  "The password is rotated monthly.",
  "Reset password: Settings > Account",
  "interface Login { password: string; }",
  "def login(user: str, password: SecretStr):",
  "password = getpass()",
  "password = user_input",
  "connect(user=name, password=given)",
  "password: form.value,",
  'if (password == "") return;',
  'fields = ["username", "password", "email"]',
  'password: "Enter your password"',
  "| User | Password | Notes |",
  "| Password | Minimum |",
  "PASSWORD_MIN_LENGTH=1234",
  "PASSWORD_FILE=secrets",
  "PWD=/home/ana",
  "Second pass: cleanup",
  "BYPASS=always",
  "Password: rotated",
  "password: !vault |",
  "密码：请向管理员索取",
  "Give it the --password flag.",
  "mysql -u root -p shop",
  "Use `password=` or `token=` there.",
  "MINIO_ROOT_PASSWORD=minioadmin",
  "POSTGRES_USER: shop\nPOSTGRES_PASSWORD: shop",
  "could not read Password for 'https://ana@git.internal': terminal prompts disabled",
])("%j assigns no password", (text) => {
  expect(scanSecrets(text)).toEqual([]);
});

test.each([
  "grep -E 'token=[A-Za-z0-9]+' app.log",
  "Connection strings, `(password|pwd)=[^;]+`, and sha256sums",
  "| Key | `(api_key\\|apikey)=[A-Za-z0-9]{32,}` |",
  String.raw`rg 'password:\s*\S{8,64}$'`,
  String.raw`secret=\w{16,32}[0-9a-f]`,
  "GITHUB_TOKEN=ghp_[A-Za-z0-9]{36}",
  "password=.{8,64}$|^x9",
  "Authorization: Bearer [[:alnum:]_.-]{20,}",
  String.raw`grep -E 'postgres://\w+:\S+@db'`,
  "mongodb://app:[a-zA-Z0-9]{12,}@cluster",
  "curl -u ci:[A-Za-z0-9]{20}",
])("the pattern %j is no secret", (text) => {
  expect(scanSecrets(text)).toEqual([]);
});

test("a secret that is searched for is still one", () => {
  expect(scanSecrets(String.raw`grep -E 'token=${noise(32)}[a-z]*\s+' app.log`)).toHaveLength(1);
});

const [sha1, sha256] = [noise(40, 1, HEX), noise(64, 1, HEX)];

test.each([
  ...["ci:ci", "app:app_dev", "guest:guest", "shop:shop123", `ana:ghp_${"x".repeat(12)}`, "root:P@ssw0rd!"].flatMap(
    (login) => [
      `postgres://${login}@localhost/app`,
      `curl -u ${login} localhost`,
      `Authorization: Basic ${base64(login)}`,
    ],
  ),
  `uses: docker://alpine:3.20@sha256:${sha256}`,
  `oci://registry.internal:5000/team/app@sha256:${sha256}`,
  "http://localhost:4873/package/@acme/ui2x",
  `password: ${base64("password123")}`,
  `password_hash: $2b$12$${noise(53)}`,
  `password: $argon2id$v=19$m=65536,t=3,p=4$${noise(22)}$${noise(43)}`,
  `password: ENC[AES256_GCM,data:${noise(24)}]`,
  `token_sha256: ${sha256}`,
  `cache-key: ${sha1}`,
  `key: ${sha256}`,
  `Idempotency-Key: ${uuid(1)}`,
  `KMS_KEY_ID=${uuid(2)}`,
  `session: ${uuid(3)}`,
  `originSessionId: ${uuid(3)}`,
  `PUBLIC_KEY=${noise(44)}`,
  `STRIPE_KEY=pk_live_${noise(24)}`,
  `Host key: SHA256:${noise(43)}`,
  `key: ssh-ed25519 AAAAC3${noise(60)}`,
  `Fixed the token in ${sha1}; tests pass ${sha1}. Second pass: ${sha1}`,
  `Fixed auth (${sha1.slice(0, 9)}), then the password ${sha1.slice(0, 8)}`,
  `author: ${noise(20)}`,
  `git log -p ${sha1}`,
  "docker run -u 1000:1000 -p 127.0.0.1:8080:80 app",
  "mysql -u root -p shop_2024_q3",
  "https://github.com/acme/app/blob/main/hooks/useOAuth2AccessTokenV2",
  `https://github.com/acme/hooks/commit/${sha1}`,
  "const token = base64UrlEncode(sha256(verifier));",
  "password = process.env.DB2_PASSWORD",
  "secretKeyRef: s3-backup-credentials-v2",
  "secret: projects/1234/secrets/db2/versions/3",
  "secret: arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-a1B2c3",
  "password: op://prod/k8s-db/password",
  "private_key: ~/.ssh/id_ed25519",
  "tokenizer: cl100k_base",
  "auth: OAuth2PasswordBearer",
  "token: X509AuthenticationToken",
  "Auth: mTLS+OIDC",
  "Auth: OAuth2/PKCE+RS256",
  `## Cache key\n\n${sha256}`,
  "git checkout -b release=2024_q3_hotfix_v2",
  "kind: Secret\nstringData:\n  host: db-primary.eu-west-1.internal",
  "key: claude-3-5-sonnet-20241022",
  "Token: 2026-03-14T09:26:53Z",
  "max_tokens: 200000000",
  "Passwort: steht im Zugangsverwaltungssystem",
  "# Secret handling\n**2026-03-05T21:05Z**",
  "PASS: TestE2E_K8sV1Beta2",
])("%j is no secret", (text) => {
  expect(scanSecrets(text)).toEqual([]);
});

test("a provider's token in such a place is one finding", () => {
  expect(scanSecrets(`GITHUB_TOKEN=${fakeToken()}`).map(({ rule }) => rule)).toEqual(["github-token"]);
});

// A pattern that backtracked would not finish within the test's time limit.
test.each([
  "key",
  "key=a1",
  "token a1 ",
  "password:\n",
  "password=your ",
  "user pwd: abcd\n",
  " -pa1",
  "://a1",
  "://a/hooks/",
  "\n|-|-|\n|key|",
  "echo a1b2c3d4e5-stdin",
  "a1",
  "@tcp(",
  "kind: Secret\n data:\n",
  "# key a1b2c3d4\n",
  "auth: a1b2c3d4 / ",
])("a password is found after 256 KiB of %j", (unit) => {
  const text = `${unit.repeat(2 ** 18 / unit.length)}\n\n.\nDB_PASSWORD=${noise(20)}`;
  expect(scanSecrets(text).at(-1)).toMatchObject({ rule: "named-credential", line: text.split("\n").length });
});
