"""Django REST framework with a session login and pages, called with HTTPX, which has the same makers."""

import uuid

from processes import call

PASSWORD: str = "made-up-pw-7Hq2"
SECRETS: dict[str, str] = {"CASSETTE_SECRET_PASSWORD": PASSWORD}
RULES: list[str] = ["--ignore", "request.body.reference ~ uuid"]
VARYING: str = r"$^"

urlpatterns: list[object] = []


def server(port: int, folder: str) -> list[str]:
    return call(__name__, f"flow.serve({port})")


def serve(port: int) -> None:
    import django
    from django.conf import settings

    settings.configure(
        SECRET_KEY="made-up",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "data.sqlite"}},
        INSTALLED_APPS=[f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")] + ["rest_framework"],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
        REST_FRAMEWORK={
            "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
            "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
            "PAGE_SIZE": 2,
        },
    )
    django.setup()

    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.core.servers.basehttp import run
    from django.core.wsgi import get_wsgi_application
    from django.db import connection, models
    from django.urls import include, path
    from rest_framework import routers, serializers, viewsets

    class Note(models.Model):  # type: ignore[misc]
        id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
        title = models.CharField(max_length=40, unique=True)
        reference = models.UUIDField(unique=True)
        created = models.DateTimeField(auto_now_add=True)

        class Meta:
            app_label = "notes"
            ordering = ["created"]

    class NoteSerializer(serializers.HyperlinkedModelSerializer):  # type: ignore[misc]
        class Meta:
            model = Note
            fields = ["url", "id", "title", "reference", "created"]

    class Notes(viewsets.ModelViewSet):  # type: ignore[misc]
        queryset = Note.objects.all()
        serializer_class = NoteSerializer

    router = routers.SimpleRouter()
    router.register("notes", Notes)
    urlpatterns.extend([path("api/", include(router.urls)), path("auth/", include("rest_framework.urls"))])
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        editor.create_model(Note)
    User.objects.create_user("ann", password=PASSWORD)
    run("127.0.0.1", port, get_wsgi_application(), threading=True)


def client(url: str) -> None:
    import httpx

    http = httpx.Client(base_url=url, headers={"Accept": "application/json"}, trust_env=False, timeout=60)
    assert http.get("/api/notes/").status_code == 403
    http.get("/auth/login/")
    form = {"username": "ann", "password": PASSWORD, "csrfmiddlewaretoken": http.cookies["csrftoken"]}
    assert http.post("/auth/login/", data={**form, "next": "/api/notes/"}).status_code == 302
    proof = {"X-CSRFToken": http.cookies["csrftoken"]}

    notes = []
    for title in ["apples", "bread", "cheese", "dates", "eggs"]:
        note = {"title": title, "reference": str(uuid.uuid4())}
        notes.append(http.post("/api/notes/", json=note, headers=proof).json())
    listed = []
    page = "/api/notes/"
    while page:
        answer = http.get(page).json()
        listed += answer["results"]
        page = answer["next"]
    assert listed == notes

    assert http.patch(notes[1]["url"], json={"title": "butter"}, headers=proof).json()["id"] == notes[1]["id"]
    assert http.get(notes[1]["url"]).json()["title"] == "butter"
    assert http.delete(notes[0]["url"], headers=proof).status_code == 204
    assert http.get(notes[0]["url"]).status_code == 404
    assert http.get("/api/notes/").json()["count"] == 4
