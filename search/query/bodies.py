from search.query.binding import bind as bind
from search.query.binding import joining as joining
